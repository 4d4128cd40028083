#!/usr/bin/env bash
# Runs ci/nightly in a copy whose other scripts only record their calls.
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../toolchains/cmake/script_test.sh"
cp -r "$(dirname "$0")/../ci" "$(dirname "$0")/../toolchains" "$scratch"
cd "$scratch"
for script in matrix install fastlock faults compat field herd hotspot jit projects fuzz; do
  # shellcheck disable=SC2016 # The script expands these itself.
  printf '%s\n' '#!/bin/sh' 'echo "$0 $*" >>calls' '[ "$0" != "$BROKEN" ]' >"ci/$script"
done

# expect_status STATUS BROKEN_SCRIPT [ARGUMENT...]
expect_status() {
  local status=0
  : >calls
  BROKEN=$2 ci/nightly "${@:3}" >output 2>&1 || status=$?
  ((status == $1)) || fail "ci/nightly ${*:3} exited with $status: $(cat output)"
}

for script in matrix install fastlock faults compat field herd hotspot jit projects fuzz; do
  expect_status 1 "ci/$script" --seed 41
  for call in "--seed 41" "--exhaustive --preemptions 2" "ci/fastlock audit" ci/faults ci/compat ci/field ci/herd \
    "ci/hotspot --seed 41" ci/jit ci/projects ci/fuzz; do
    [[ $script == install && $call == *audit ]] || expect_text calls "$call"
  done
  steps=1
  [[ $script != matrix ]] || steps=2
  (($(grep -c FAILED output) == steps)) || fail "with ci/$script broken: $(cat output)"
done

# The largest seed that it takes is one that `fastlock test` takes too.
expect_status 0 "" --seed 999999999999999 seeds
expect_status 2 "" --seed 9999999999999999 seeds
expect_status 2 "" no-such-step
