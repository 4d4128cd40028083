# A project of its own that tests its lock with fastlock: docs/other-locks.md.
cmake_minimum_required(VERSION 3.22)
project(spin_lock C CXX)

set(FASTLOCK_SOURCE ${CMAKE_CURRENT_SOURCE_DIR}/../.. CACHE PATH "A checkout of fastlock, such as a submodule")
add_subdirectory(${FASTLOCK_SOURCE} fastlock EXCLUDE_FROM_ALL)

fastlock_test_lock(spin ADAPTER adapter.hpp)
