# What the tests of a user's project share. Their arguments are TOOLS, the name of a test, and a TARGET.
# shellcheck shell=bash
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=toolchains/cmake/script_test.sh
source "$root/toolchains/cmake/script_test.sh"
tools=$1 target=${3:-}
fastlock=$scratch/build/fastlock-matrix/bin/fastlock
log=$scratch/log
unset FASTLOCK_TOOLS

# configure_with SOURCE OPTION...
configure_with() { cmake -S "$1" -B "$scratch/build" -DFASTLOCK_TARGETS="$target" --no-warn-unused-cli "${@:2}" >"$log" 2>&1; }
configure() { configure_with "$@" -DFASTLOCK_TOOLS="$tools" -DFASTLOCK_SOURCE="$root"; }
# shellcheck disable=SC2120 # The options are optional.
build() { cmake --build "$scratch/build" "$@" >>"$log" 2>&1 || fail "$(cat "$log")"; }

# expect_run STATUS ARGUMENT...
expect_run() {
  local status=0
  "$fastlock" "${@:2}" >"$log" 2>&1 || status=$?
  ((status == $1)) || fail "fastlock ${*:2} gave status $status:"$'\n'"$(cat "$log")"
}
expect_row() { grep -Eq -- "$1" "$log" || fail "no row '$1' in:"$'\n'"$(cat "$log")"; }

# expect_refusal CAUSE COMMAND...
expect_refusal() {
  ! "${@:2}" || fail "a mistake was accepted, in place of: $1"
  tr -s ' \n' ' ' <"$log" >"$log.joined"
  expect_text "$log.joined" "$1"
}
