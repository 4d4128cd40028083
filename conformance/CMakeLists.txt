# The conformance suites of one sub-build.
add_compile_options(-g1)
# Most of a file's build time goes on templates that every file shares, so each library and program is one unit.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# What the suites share with any other program that tests a lock.
add_library(conformance_common STATIC support/features.cpp support/fork_server.cpp support/watchdog.cpp)
target_include_directories(conformance_common PUBLIC .)
target_link_libraries(conformance_common PUBLIC Threads::Threads)

add_library(conformance_harness STATIC EXCLUDE_FROM_ALL support/actor.cpp support/run_cases.cpp)
target_link_libraries(conformance_harness PUBLIC conformance_common fastlock_gtest)

if(FASTLOCK_LOCKS)
  include(other_locks.cmake)
  return()
endif()

add_library(conformance_adapter STATIC adapters/fastlock.cpp support/test_fiber.cpp)
target_include_directories(conformance_adapter PUBLIC ${PROJECT_SOURCE_DIR}/src/fastlock)
target_link_libraries(conformance_adapter PUBLIC conformance_common fastlock::fastlock)
fastlock_share_standard_headers(conformance_common conformance_adapter)
if(fastlock_only_scenarios)
  return()
endif()

add_library(conformance_optimised OBJECT support/optimised.cpp)
target_link_libraries(conformance_optimised PRIVATE conformance_adapter)
fastlock_share_standard_headers(conformance_optimised)

target_compile_definitions(conformance_harness PUBLIC FASTLOCK_TEST_PORT="${fastlock_port}")
target_link_libraries(conformance_harness PUBLIC conformance_adapter)
# Nothing of the library is precompiled, so that a change to it costs less.
target_precompile_headers(conformance_harness PRIVATE
  <gtest/gtest.h> <chrono> <condition_variable> <functional> <mutex> <random> <thread>)

foreach(folder behaviour states)
  file(GLOB cases CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder} ${cases} support/main.cpp)
  target_link_libraries(${folder} PRIVATE conformance_harness fastlock_static_link)
  target_precompile_headers(${folder} REUSE_FROM conformance_harness)
  fastlock_add_matrix_tests(${folder} FORKS)
endforeach()
if(FASTLOCK_LINT_PORT)  # ci/lint checks this file for each port, so it needs a compile command of its own.
  set_source_files_properties(states/instructions_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
target_sources(states PRIVATE support/allocations.cpp support/futex_watch.cpp)
target_link_libraries(states PRIVATE conformance_optimised)
target_link_options(states PRIVATE LINKER:--wrap=syscall)

add_subdirectory(programs)
