# The stress program of each lock in one sub-build. Each file under scenarios/ is one scenario, and needs no other mention.
file(GLOB_RECURSE scenarios CONFIGURE_DEPENDS scenarios/*.cpp)
file(GLOB own_scenarios CONFIGURE_DEPENDS scenarios/fastlock/*.cpp)
list(REMOVE_ITEM scenarios ${own_scenarios})

set(harness harness/lock_under_test.cpp harness/main.cpp harness/report.cpp harness/sampler.cpp harness/scenario.cpp
            harness/timing.cpp)

# add_stress_program(<program> <adapter> <arguments of fastlock_add_matrix_tests>...)
function(add_stress_program program adapter)
  add_executable(${program} ${scenarios} ${harness})
  target_include_directories(${program} PRIVATE .)
  target_link_libraries(${program} PRIVATE ${adapter})
  # Compiled one by one, the scenarios take ten times as long.
  set_target_properties(${program} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  fastlock_add_matrix_tests(${program} PROCESSORS 2 ${ARGN})
endfunction()

if(FASTLOCK_LOCKS)
  include(other_locks.cmake)
else()
  add_stress_program(stress conformance_adapter FORKS)
  fastlock_share_standard_headers(stress)
  # With the whole library, called or not, so that `fastlock audit` sees all of its machine code.
  target_sources(stress PRIVATE ${own_scenarios} $<TARGET_OBJECTS:fastlock>)
  target_link_libraries(stress PRIVATE fastlock_static_link)
endif()
