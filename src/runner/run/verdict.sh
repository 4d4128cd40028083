#!/bin/sh
# Gives a test its verdict where the runner is absent: under plain CTest, in ci/faults and on a board.
#
#   verdict.sh run PROOF COMMAND...      runs the test, and passes its output on
#   verdict.sh judge PROOF STATUS LOG    judges a test that has ended
#
# PROOF is text that the test prints only when it has passed. The exit status is the test's own, except that it is 2
# if the output does not bear out a 0 or a 77. judge.cpp applies the same rule, and a test holds the two together.
set -u

not_run() {
  echo "NOT RUN: $1"
  exit 2
}

judge() {
  case $1 in
    0) [ -z "$proof" ] || grep -Fq -- "$proof" "$2" || not_run "exit status 0, but it never printed '$proof'" ;;
    77) grep -q '^NOT APPLICABLE: ' "$2" || not_run "skipped itself" ;;
  esac
  exit "$1"
}

action=$1 proof=$2
shift 2
[ "$action" = run ] || judge "$@"

# The copy of the output has no name, so nothing is left behind when a hung test is killed.
log=$(mktemp) && exec 3>"$log" 4>&1 && rm "$log" || exit 2
status=$({ {
  "$@" 2>&1 3>&- 4>&- 5>&-
  echo $? >&5
} | tee /proc/self/fd/3 >&4; } 5>&1)
judge "${status:-2}" /proc/self/fd/3
