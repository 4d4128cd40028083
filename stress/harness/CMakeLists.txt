# The harness's own tests, which need no lock. ../CMakeLists.txt builds the stress program of each target.
fastlock_add_host_tests(stress_harness_tests SOURCES sampler_test.cpp report.cpp sampler.cpp scenario.cpp timing.cpp
                        LIBRARIES fastlock_runner)
target_include_directories(stress_harness_tests PRIVATE .. ${PROJECT_SOURCE_DIR}/conformance)
set_target_properties(stress_harness_tests PROPERTIES UNITY_BUILD ON)
