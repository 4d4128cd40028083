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

# jit/ is also a project of its own, which ci/jit runs through every suite.
add_library(generated_lock STATIC jit/generated_lock.c jit/aarch64.c jit/riscv64.c jit/x86_64.c)
target_link_libraries(generated_lock PUBLIC fastlock::fastlock)
add_executable(mixed_callers jit/mixed_callers.cpp)
target_link_libraries(mixed_callers PRIVATE generated_lock fastlock_static_link)
foreach(mode lightweight legacy heavy)
  fastlock_add_matrix_tests(mixed_callers MODES ${mode} NAME ModesExample.GeneratedCode ARGS ${mode}
                            PRINTS "the contract holds")
endforeach()
fastlock_share_standard_headers(mixed_callers)

fastlock_share_standard_headers(copying_collector deadlock)
