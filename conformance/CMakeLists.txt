# The conformance suites of one sub-build.

# What the suites share with any other program that tests a lock.
add_library(conformance_adapter STATIC adapters/fastlock.cpp harness/watchdog.cpp)
target_include_directories(conformance_adapter PUBLIC . ${PROJECT_SOURCE_DIR}/src/fastlock)
target_link_libraries(conformance_adapter PUBLIC fastlock::fastlock)

file(GLOB cases CONFIGURE_DEPENDS behaviour/*.cpp states/*.cpp)
add_executable(conformance ${cases} harness/actor.cpp harness/allocations.cpp harness/main.cpp harness/run_cases.cpp)
target_link_libraries(conformance PRIVATE conformance_adapter fastlock_gtest fastlock_static_link)
target_precompile_headers(conformance PRIVATE <gtest/gtest.h> <fastlock/fastlock.hpp> <random> <thread>)
fastlock_add_matrix_tests(conformance)
