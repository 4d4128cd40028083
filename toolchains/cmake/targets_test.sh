#!/usr/bin/env bash
# CMake and the ci/ scripts read the same default targets from an edited targets.txt, or CMake names the fault.
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=toolchains/cmake/script_test.sh
source "$root/toolchains/cmake/script_test.sh"
cp -r "$root/toolchains" "$scratch"
cd "$scratch"
cat >read.cmake <<'END'
cmake_minimum_required(VERSION 3.22)
cmake_host_system_information(RESULT CMAKE_HOST_SYSTEM_PROCESSOR QUERY OS_PLATFORM)
include(toolchains/cmake/targets.cmake)
message("defaults: ${fastlock_default_targets}.")
END

# read_table LINE...
read_table() {
  printf '%s\r\n' "$@" >toolchains/targets.txt
  cmake -P read.cmake 2>&1 | tr -s ' \n' ' ' >output
}

read_table "# Zoë’s board" "one host portable - - - yes" "two host portable - - - no" || fail "$(cat output)"
expect_text output "defaults: one."
[[ $(bash -c 'source "$0" && default_targets' "$root/ci/common.sh") == one ]] || fail "the scripts read other defaults"

for word in Yes true noo; do
  ! read_table "one host portable - - - $word" || fail "'$word' was accepted in the column default"
  expect_text output "must be yes or no, not '$word'"
done
! read_table "one host portable - - - yes all" || fail "an unknown last column was accepted"
expect_text output "a row needs 7 columns"
