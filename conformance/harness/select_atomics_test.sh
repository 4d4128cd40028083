#!/usr/bin/env bash
# On a CPU that has LSE, each kind of test program runs LL/SC for the target aarch64, and LSE for aarch64-lse.
#
#   select_atomics_test.sh FOLDER_OF_PROGRAMS QEMU...
# shellcheck source=toolchains/script_test.sh
source "$(dirname "$0")/../../toolchains/script_test.sh"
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
}

check states --gtest_filter=ModesInLightweight.TheFastPathRunsTheTargetsOwnAtomicInstructions
check c_interface ContentionInC.LocksGuardsAndTimeOuts
check static_lifetime
check load_plugins
check deadlock
