#!/usr/bin/env bash
# Configures the explorer's folder without its libraries, which must be named and must not stop CMake.
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../toolchains/cmake/script_test.sh"
explorer=$(cd "$(dirname "$0")" && pwd)
cd "$scratch"
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(lacking LANGUAGES CXX)
add_subdirectory("${explorer}" explorer)
if(TARGET fastlock-explorer)
  message(FATAL_ERROR "The explorer is still a target.")
endif()
END

# expect_lacks LIST [CMAKE_OPTION...]
expect_lacks() {
  cmake -B build "-Dexplorer=$explorer" "${@:2}" >output 2>&1 || fail "CMake stopped: $(cat output)"
  expect_text output "The explorer is not built"
  grep -Fxq "fastlock_explorer_lacks:INTERNAL=$1" build/CMakeCache.txt ||
    fail "expected '$1', not: $(grep fastlock_explorer_lacks build/CMakeCache.txt)"
}

llvm="LLVM 14 to 19 (package llvm-dev)"
expect_lacks "$llvm" -DCMAKE_DISABLE_FIND_PACKAGE_LLVM=ON
mkdir -p old/unicorn
echo "#define UC_API_MAJOR 1" >old/unicorn/unicorn.h
expect_lacks "Unicorn 2 (package libunicorn-dev);$llvm;zlib (package zlib1g-dev);minizip (package libminizip-dev)" \
  "-DFASTLOCK_UNICORN_INCLUDE=$scratch/old" "-DFASTLOCK_MINIZIP_LIBRARY=$scratch/gone.a" -DCMAKE_DISABLE_FIND_PACKAGE_ZLIB=ON
