#!/bin/sh
# Runs this bundle's tests on a board. It needs only a POSIX shell and `timeout`; BusyBox will do.
#
#   ./run.sh [--out DIR] [TEST...]
#
# The results go to DIR, by default results/ beside this script. Copy that directory back, and render or merge it with
# `fastlock report DIR --out REPORT`. To try the bundle on another CPU, put an emulator's command in FASTLOCK_EMULATOR.
set -u

fail() {
  echo "run.sh: $*" >&2
  exit 2
}

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 2
out=$here/results
case ${1-} in
  --out)
    [ -n "${2-}" ] || fail "--out needs a directory"
    out=$2
    shift 2
    ;;
  -*) fail "usage: run.sh [--out DIR] [TEST...]" ;;
esac
emulator=${FASTLOCK_EMULATOR-}

# tests.sh sets these, and defines each_test, which calls a function with:
#   NUMBER NAME SECONDS PROOF [NAME=VALUE]... COMMAND...
bundle='' cpu=''
# shellcheck source=/dev/null
. "$here/tests.sh"

command -v timeout >/dev/null || fail "timeout is missing (coreutils or BusyBox)"
[ -n "$emulator" ] || [ "$(uname -m)" = "$cpu" ] || fail "these tests are for $cpu, and this machine is $(uname -m)"
print_number() { [ "$2" != "$name" ] || echo "$1"; }
chosen=''
for name; do
  number=$(each_test print_number)
  [ -n "$number" ] || fail "this bundle has no test named '$name'"
  chosen="$chosen $number"
done

# The file `running` names the process that holds it open, so one that a dead board left behind stops nobody.
claim_directory() {
  [ ! -e "$out/results.json" ] || fail "$out holds the results of fastlock itself: give --out another directory"
  if ! (set -C && echo $$ >"$out/running") 2>/dev/null; then
    holder=$(cat "$out/running")
    [ "$(readlink "/proc/$holder/fd/9")" != "$out/running" ] ||
      fail "another run is writing to $out: give --out another directory"
    echo $$ >"$out/running" || exit 2
  fi
  exec 9<"$out/running"
  trap 'rm -f "$out/running"' EXIT
}

keep_earlier_failures() {
  [ -e "$out/board.log" ] && ! grep -qx 'failures 0' "$out/board.log" || return 0
  number=1
  while [ -e "$out/earlier-$number" ]; do number=$((number + 1)); done
  mkdir "$out/earlier-$number" || exit 2
  for file in board.log plan.json logs; do
    [ ! -e "$out/$file" ] || mv "$out/$file" "$out/earlier-$number" || exit 2
  done
  echo "run.sh: an earlier run did not pass, so its results are kept in $out/earlier-$number" >&2
}

mkdir -p -- "$out" && out=$(CDPATH='' cd -- "$out" && pwd -P) || exit 2
claim_directory
keep_earlier_failures
mkdir -p "$out/logs" && cp "$here/plan.json" "$out/" || exit 2
cd "$here" || exit 2
model=$(sed -n -E 's/^(model name|uarch|CPU part)[[:space:]]*: //p' /proc/cpuinfo | sed 1q)
cat >"$out/board.log" <<EOF || exit 2
version 1
bundle $bundle
started $(date -u +%Y-%m-%dT%H:%M:%SZ)
process $(uname -n) $$
cpu $(uname -m)
model ${model:-$(uname -m)}
kernel $(uname -r)
cores $(grep -c '^processor' /proc/cpuinfo)
emulator $emulator
EOF
[ -z "$chosen" ] || echo "chosen$chosen" >>"$out/board.log" || exit 2

passed=0 failed=0 not_applicable=0 child=''
trap '[ -z "$child" ] || kill "$child"; echo "Stopped. The results so far are in $out"; exit 130' INT TERM HUP

run_test() {
  number=$1 name=$2 limit=$3 proof=$4
  shift 4
  case "$chosen " in " " | *" $number "*) ;; *) return 0 ;; esac
  log=$out/logs/$number.txt
  start=$(date +%s)
  (
    while [ "${1#./}" = "$1" ]; do
      export "${1?}"
      shift
    done
    ulimit -f 32768  # Stops a test that floods its log.
    # shellcheck disable=SC2086 # The emulator's command has several words.
    exec timeout -s KILL "$limit" $emulator "$@"
  ) </dev/null >"$log" 2>&1 &
  child=$!
  wait "$child" 2>/dev/null
  status=$? child='' ending=exited
  seconds=$(($(date +%s) - start))
  [ "$status" -ne 137 ] || [ "$seconds" -lt "$limit" ] || ending=hung
  echo "test $number $ending $status $seconds" >>"$out/board.log" || exit 2
  remark=$(sh ./verdict.sh judge "$proof" "$status" "$log")
  verdict=$?
  if [ "$verdict" -eq 0 ]; then
    passed=$((passed + 1))
    [ $((passed % 50)) -ne 0 ] || echo "$passed passed so far" >&2
  elif [ "$verdict" -eq 77 ]; then
    not_applicable=$((not_applicable + 1))
  else
    failed=$((failed + 1))
    printf 'FAILED %s (%s, status %s)%s\n' "$name" "$ending" "$status" "${remark:+ $remark}"
    tail -n 100 "$log" | LC_ALL=C tr -c '\t\n -~' '?' | sed 's/^/  | /' # No escape code reaches the terminal.
    printf "repeat: %s --out /tmp/fastlock-repeat '%s'\n" "$0" "$(printf %s "$name" | sed "s/'/'\\\\''/g")"
  fi
}

each_test run_test
echo "failures $failed" >>"$out/board.log" || exit 2
echo "The results are in $out"
closing_line="$passed passed, $failed failed"
[ "$not_applicable" -eq 0 ] || closing_line="$closing_line, $not_applicable not applicable"
echo "$closing_line" || [ "$failed" -gt 0 ] || fail "cannot write to standard output"
[ "$failed" -eq 0 ] || exit 1
[ "$passed" -gt 0 ] || exit 3  # Nothing applied, so nothing was shown.
