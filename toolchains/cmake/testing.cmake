# What every test program of the project is built with: GoogleTest from source, and no optimisation.
set(FASTLOCK_GOOGLETEST_DIR /usr/src/googletest CACHE PATH "A GoogleTest source tree")
if(NOT EXISTS ${FASTLOCK_GOOGLETEST_DIR}/googletest/src/gtest-all.cc)
  message(FATAL_ERROR "No GoogleTest sources in ${FASTLOCK_GOOGLETEST_DIR} (Debian package googletest). "
                      "Install them, or set -DFASTLOCK_GOOGLETEST_DIR.")
endif()
include(${CMAKE_CURRENT_LIST_DIR}/compile_speed.cmake)
find_package(Threads REQUIRED)
enable_testing()

if(FASTLOCK_HOST_GTEST)
  # A native sub-build uses the top tree's.
  add_library(fastlock_gtest STATIC IMPORTED)
  set_target_properties(fastlock_gtest PROPERTIES IMPORTED_LOCATION ${FASTLOCK_HOST_GTEST})
else()
  add_library(fastlock_gtest STATIC EXCLUDE_FROM_ALL ${FASTLOCK_GOOGLETEST_DIR}/googletest/src/gtest-all.cc)
  target_include_directories(fastlock_gtest SYSTEM
    PRIVATE ${FASTLOCK_GOOGLETEST_DIR}/googletest ${FASTLOCK_GOOGLETEST_DIR}/googletest/include)
  # QEMU translates GoogleTest's start-up anew for every case, and a little optimisation halves that.
  target_compile_options(fastlock_gtest PRIVATE -w -g0 $<IF:$<BOOL:${CMAKE_CROSSCOMPILING}>,-O1,-O0>)
  set_target_properties(fastlock_gtest PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
target_include_directories(fastlock_gtest SYSTEM INTERFACE ${FASTLOCK_GOOGLETEST_DIR}/googletest/include)
# Optimised test files take three times as long to build.
target_compile_options(fastlock_gtest INTERFACE -O0 -g1)
target_link_libraries(fastlock_gtest INTERFACE Threads::Threads)

# fastlock_add_host_tests(<program> SOURCES <file>... [LIBRARIES <target>...])
# Tests of the project's own parts, which run on the host alone. CTest names them host.<Suite>.<Case>, labelled host.
function(fastlock_add_host_tests program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(NOT TARGET fastlock_gtest_main)
    add_library(fastlock_gtest_main STATIC ${FASTLOCK_GOOGLETEST_DIR}/googletest/src/gtest_main.cc)
    target_link_libraries(fastlock_gtest_main PUBLIC fastlock_gtest)
    set_target_properties(fastlock_gtest_main PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  add_executable(${program} ${arg_SOURCES})
  target_link_libraries(${program} PRIVATE ${arg_LIBRARIES} fastlock_gtest_main)
  target_precompile_headers(${program} PRIVATE <gtest/gtest.h>)
  include(GoogleTest)
  gtest_discover_tests(${program} TEST_PREFIX host. NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS host TIMEOUT 300)
endfunction()
