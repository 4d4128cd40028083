#!/usr/bin/env bash
# The conformance program prints the thread dump when a case hangs, and never passes without running a case.
#
#   harness_test.sh [EMULATOR...] PROGRAM
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../toolchains/cmake/script_test.sh"
export FASTLOCK_MODE=lightweight FASTLOCK_VERIFY_HEAVY=0

status=0
"$@" --gtest_filter=No.SuchCase >"$scratch/none" 2>&1 || status=$?
((status == 1)) || fail "a run of no case exited with $status"
expect_text "$scratch/none" "no case ran"

# The first run of this case leaves its two locks in a deadlock, so the second hangs on them.
mkfifo "$scratch/output"
FASTLOCK_TEST_TIMEOUT=3 "$@" --gtest_filter=ModesDeadlock.TwoThreadsAreNamedWithBothObjects --gtest_repeat=2 \
  >"$scratch/output" 2>&1 &
exec <"$scratch/output"

read_until() {
  local line
  while IFS= read -r line; do
    echo "$line"
    [[ $line != "$1"* ]] || return 0
  done
  fail "the program ended before it printed '$1'"
}

read_until "This test has nearly reached its time limit."
read_until "fastlock thread dump"
# On a slow machine the limit comes before the hang, so ask until the dump shows it.
while kill -QUIT $! && IFS= read -r line && [[ $line != deadlock: ]]; do echo "$line"; done
[[ $line == deadlock: ]] || fail "no dump named the deadlock"
kill -QUIT $!
read_until "fastlock thread dump"
