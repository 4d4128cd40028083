# The stress program of each lock that a project has given to fastlock_test_lock().
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
include_directories(.)

# These are compiled with the adapter's header, as are the project's own. The first three show it if the compiler moves
# an access across the lock's inline code, and the last needs the lock's very bytes.
set(inlined guarded_increment guarded_pair load_before_unlock destroy_after_unlock)
list(TRANSFORM inlined REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/scenarios/contention/\\0.cpp")
list(REMOVE_ITEM scenarios ${inlined})

# The others are compiled once, and call each lock through conformance/adapters/linked_lock.cpp.
add_library(stress_scenarios OBJECT ${scenarios} ${harness})
target_link_libraries(stress_scenarios PRIVATE any_lock)

foreach(lock IN LISTS fastlock_locks_here)
  add_executable(stress-${lock} ${inlined} harness/lock_under_test.cpp ${lock_${lock}_SCENARIOS})
  set_source_files_properties(${lock_${lock}_SCENARIOS} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(stress-${lock} PRIVATE stress_scenarios linked-${lock} adapter-${lock})
  fastlock_add_matrix_tests(stress-${lock} PROCESSORS 2 MODES ${lock_${lock}_ROWS})
endforeach()
