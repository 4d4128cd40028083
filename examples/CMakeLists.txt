# Each example is also a test on every target.
add_executable(copying_collector copying_collector.cpp)
target_link_libraries(copying_collector PRIVATE fastlock::fastlock fastlock_static_link)
foreach(mode lightweight heavy)
  fastlock_add_matrix_tests(copying_collector MODES ${mode} NAME ModesExample.CopyingCollector ARGS ${mode}
                            PRINTS "collections updated")
endforeach()

add_executable(deadlock deadlock.cpp)
target_link_libraries(deadlock PRIVATE fastlock::fastlock fastlock_static_link)
fastlock_add_matrix_tests(deadlock NAME ModesExample.Deadlock PRINTS "deadlock:")

fastlock_share_standard_headers(copying_collector deadlock)
