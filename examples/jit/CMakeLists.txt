# Runs fast paths that are generated at run time through the suites, as one more lock: docs/jit.md. ci/jit builds it.
cmake_minimum_required(VERSION 3.22)
project(jit C CXX)

set(FASTLOCK_SOURCE ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "A checkout of fastlock")
add_compile_options(-O2)
add_subdirectory(${FASTLOCK_SOURCE} fastlock EXCLUDE_FROM_ALL)

add_library(generated_lock STATIC EXCLUDE_FROM_ALL generated_lock.c aarch64.c riscv64.c x86_64.c)
target_link_libraries(generated_lock PUBLIC fastlock::fastlock)

# Only for the tests, so that they reach inflation and parking.
add_library(short_spins STATIC EXCLUDE_FROM_ALL ${FASTLOCK_SOURCE}/conformance/adapters/short_spins.cpp)
target_include_directories(short_spins PRIVATE ${FASTLOCK_SOURCE}/src/fastlock)
target_link_libraries(short_spins PRIVATE fastlock::fastlock)
target_link_options(short_spins INTERFACE LINKER:--undefined=fastlock_shorten_spins)

# Not `attach`, which is no feature but a need: fastlock's threads have none.
fastlock_test_lock(jit ADAPTER adapter.hpp LIBRARIES generated_lock short_spins
                   SUPPORTS recursion timed wait interrupt hash misuse)
