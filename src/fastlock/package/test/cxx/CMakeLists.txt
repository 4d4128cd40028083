# A user's C++ project. It takes fastlock from the repository FASTLOCK_URL, or else from an installed package.
cmake_minimum_required(VERSION 3.22)
project(user CXX)

if(FASTLOCK_URL)
  include(FetchContent)
  FetchContent_Declare(fastlock GIT_REPOSITORY ${FASTLOCK_URL} GIT_TAG main)
  FetchContent_MakeAvailable(fastlock)
else()
  find_package(fastlock 0.1 REQUIRED)
endif()

add_executable(user user.cpp)
target_link_libraries(user PRIVATE fastlock::fastlock)
target_compile_options(user PRIVATE -O2 -Wall -Wextra -Wpedantic -Werror)
