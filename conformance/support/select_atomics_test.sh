#!/usr/bin/env bash
# On a CPU that has LSE, the test programs run LL/SC for the target aarch64, and LSE for aarch64-lse.
# On a CPU without it, they refuse to stand for aarch64-lse.
#
#   select_atomics_test.sh FOLDER_OF_PROGRAMS QEMU...
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../toolchains/cmake/script_test.sh"
programs=$1
qemu=("${@:2}" -cpu max -d in_asm -D "$scratch/code")
export FASTLOCK_MODE=lightweight FASTLOCK_VERIFY_HEAVY=0

# The encodings of casab and caslb in QEMU's log. The shared C library keeps its own atomics, but has none of a byte.
fast_path_with_lse='^0x[0-9a-f]+:  08([ef].7[c-f]|[ab].f[c-f])'

check() {
  FASTLOCK_TEST_ATOMICS=lse "${qemu[@]}" "$programs/$1" "${@:2}" || fail "$1 failed with LSE"
  grep -Eq "$fast_path_with_lse" "$scratch/code" || fail "$1 ran no LSE, though it was wanted"
  FASTLOCK_TEST_ATOMICS=llsc "${qemu[@]}" "$programs/$1" "${@:2}" || fail "$1 failed with LL/SC"
  ! grep -E "$fast_path_with_lse" "$scratch/code" || fail "$1 ran LSE, though LL/SC was wanted"
  ! FASTLOCK_TEST_ATOMICS=lse "${qemu[@]}" -cpu cortex-a53 "$programs/$1" "${@:2}" 2>"$scratch/error" ||
    fail "$1 passed for aarch64-lse on a CPU without LSE"
  expect_text "$scratch/error" "This CPU has no LSE atomics"
}

check states --gtest_filter=ModesInLightweight.TheFastPathRunsTheTargetsOwnAtomicInstructions
check stress buried_reentry_races_contender --once
check c_interface ContentionInC.LocksGuardsAndTimeOuts
check static_lifetime
check load_plugins
check deadlock
