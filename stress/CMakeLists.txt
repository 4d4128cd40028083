# The stress program of one sub-build. Each file in scenarios/ is one scenario, and needs no other mention.
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.cpp)
add_executable(stress ${scenarios}
  harness/lock_under_test.cpp harness/main.cpp harness/report.cpp harness/sampler.cpp harness/scenario.cpp
  harness/timing.cpp)
target_include_directories(stress PRIVATE .)
target_link_libraries(stress PRIVATE conformance_adapter fastlock_static_link)
# Compiled one by one, the scenarios take ten times as long.
set_target_properties(stress PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
fastlock_add_matrix_tests(stress PROCESSORS 2)
