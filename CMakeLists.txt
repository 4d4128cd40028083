cmake_minimum_required(VERSION 3.22)
project(fastlock VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A Java-style object monitor in one header word")

# This file is read in three roles: for the library alone; as the top of the tree, which builds the tools and starts a
# sub-build for each target; and as one such sub-build, named by FASTLOCK_SUB_BUILD.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_CXX_FLAGS "-O2 -g ${CMAKE_CXX_FLAGS}")
  set(CMAKE_C_FLAGS "-O2 -g ${CMAKE_C_FLAGS}")
endif()

option(FASTLOCK_WERROR "Treat compiler warnings as errors" OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion $<$<BOOL:${FASTLOCK_WERROR}>:-Werror>)
include(toolchains/targets.cmake)
include(toolchains/testing.cmake)

include(toolchains/matrix.cmake)
if(NOT FASTLOCK_SUB_BUILD)
  add_subdirectory(src/runner)
  add_subdirectory(src/cli)
endif()
