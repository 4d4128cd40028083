# A project of its own that hands fastlock its GoogleTest program and its lock: docs/your-tests.md.
cmake_minimum_required(VERSION 3.22)
project(mailbox CXX)
set(CMAKE_CXX_STANDARD 20)

add_library(mailbox mailbox.cpp ticket_lock.cpp)
target_include_directories(mailbox PUBLIC .)

find_package(GTest REQUIRED)
add_executable(mailbox_test mailbox_test.cpp)
target_link_libraries(mailbox_test PRIVATE mailbox GTest::gtest_main)

# An installed fastlock, or else a checkout.
find_package(fastlock QUIET)
if(NOT fastlock_FOUND)
  set(FASTLOCK_SOURCE ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "A checkout of fastlock, such as a submodule")
  add_subdirectory(${FASTLOCK_SOURCE} fastlock EXCLUDE_FROM_ALL)
endif()

fastlock_add_tests(mailbox_test)
fastlock_test_lock(ticket ADAPTER adapter.hpp LIBRARIES mailbox SCENARIOS try_lock_takes_no_ticket.cpp)
