# What find_package(fastlock) reads. It defines fastlock::fastlock.
include(${CMAKE_CURRENT_LIST_DIR}/fastlock-targets.cmake)
