cmake_minimum_required(VERSION 3.22)
project(fastlock VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A Java-style object monitor in one header word")

option(FASTLOCK_LIBRARY_ONLY "Build only the library, which needs nothing but the compiler" OFF)
option(FASTLOCK_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_CXX_FLAGS "-O2 -g ${CMAKE_CXX_FLAGS}")
    set(CMAKE_C_FLAGS "-O2 -g ${CMAKE_C_FLAGS}")
  endif()
  set(CMAKE_C_STANDARD 11)
  set(CMAKE_CXX_STANDARD 20)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion $<$<BOOL:${FASTLOCK_WERROR}>:-Werror>)
endif()

if(FASTLOCK_LIBRARY_ONLY OR NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(src/fastlock)
  return()
endif()

include(toolchains/targets.cmake)

# One tree has one compiler, so the top of the tree starts a sub-build for each target, which comes here.
if(FASTLOCK_SUB_BUILD)
  include(toolchains/sub_build.cmake)
  add_subdirectory(src/fastlock)
  add_subdirectory(conformance)
  add_subdirectory(examples)
  return()
endif()

if(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "The full build runs on the host and cross-compiles its targets itself. "
                      "To cross-compile the library, add -DFASTLOCK_LIBRARY_ONLY=ON.")
endif()
include(toolchains/testing.cmake)
add_subdirectory(src/fastlock)
include(src/fastlock/unit_tests.cmake)
include(toolchains/matrix.cmake)
add_subdirectory(src/runner)
add_subdirectory(src/cli)
