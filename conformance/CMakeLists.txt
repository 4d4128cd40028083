# The conformance suites of one sub-build.

# What the suites share with any other program that tests a lock.
add_library(conformance_adapter STATIC adapters/fastlock.cpp harness/watchdog.cpp)
target_include_directories(conformance_adapter PUBLIC . ${PROJECT_SOURCE_DIR}/src/fastlock)
target_link_libraries(conformance_adapter PUBLIC fastlock::fastlock)

add_library(conformance_optimised OBJECT harness/optimised.cpp)
target_link_libraries(conformance_optimised PRIVATE conformance_adapter)

add_library(conformance_harness STATIC harness/actor.cpp harness/run_cases.cpp)
target_compile_definitions(conformance_harness PUBLIC FASTLOCK_TEST_PORT="${fastlock_port}")
target_link_libraries(conformance_harness PUBLIC conformance_adapter fastlock_gtest)
target_precompile_headers(conformance_harness PRIVATE <gtest/gtest.h> <fastlock/fastlock.hpp> <random> <thread>)

# Most of a test file's build time goes on templates that every file shares, so each folder is compiled as one.
file(GLOB behaviour CONFIGURE_DEPENDS behaviour/*.cpp)
file(GLOB states CONFIGURE_DEPENDS states/*.cpp)
set_source_files_properties(${behaviour} PROPERTIES UNITY_GROUP behaviour)
set_source_files_properties(${states} PROPERTIES UNITY_GROUP states)
add_executable(conformance ${behaviour} ${states} harness/allocations.cpp harness/futex_watch.cpp harness/main.cpp)
set_target_properties(conformance PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
target_link_libraries(conformance PRIVATE conformance_harness conformance_optimised fastlock_static_link)
target_link_options(conformance PRIVATE LINKER:--wrap=syscall)
target_precompile_headers(conformance REUSE_FROM conformance_harness)
fastlock_add_matrix_tests(conformance)

add_subdirectory(programs)
