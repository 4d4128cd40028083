#!/usr/bin/env bash
# Stops fastlock explore with a signal, once it has printed a certain line, and checks what it then reports and saves.
#
#   stop_test.sh FASTLOCK GUESTS GOOGLE_TESTS
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../../toolchains/cmake/script_test.sh"
fastlock=$1 guests=$2 google_tests=$3
cd "$scratch"
set -m # Each command gets a process group, as on a terminal.

# start ARGUMENT...: a search that would run for days.
start() {
  rm -f pipe && mkfifo pipe && : >output
  "$fastlock" explore --schedules 100000000000 "$@" >pipe 2>&1 &
  pid=$!
  exec 3<pipe
}

read_until() {
  local line
  while IFS= read -r line <&3; do
    echo "$line" >>output
    [[ $line != *"$1"* ]] || return 0
  done
  expect_text output "$1"
}

# expect_end STATUS TEXT...
expect_end() {
  local status=0 text
  cat <&3 >>output
  wait "$pid" || status=$?
  ((status == $1)) || fail "exit status $status, and not $1:"$'\n'"$(cat output)"
  for text in "${@:2}"; do expect_text output "$text"; done
}

expect_replay() {
  local status=0
  "$fastlock" replay "$1" >replayed || status=$?
  ((status == 1)) || fail "the replay of $1 exited with $status"
  expect_text replayed "counter == 2"
}

# Ctrl-C reaches the whole group, and so the writer of the results too.
start --jobs 2 --keep-going --save saved --pack packed --out found -- "$guests/ordering" no_lock
read_until "The search goes on"
kill -INT -- "-$pid"
expect_end 1 "the search was stopped after" "FAILED: the program aborted" "(abort: " "replay: "
for file in saved packed found/evidence/*/1.json; do expect_replay "$file"; done
expect_text found/results.json '"verdict": "failed"'
expect_text found/report.html 'class="lanes"'

# Ctrl-C has also ended the reader of the output.
start --jobs 1 --keep-going --save unread -- "$guests/ordering" no_lock
read_until "The search goes on"
exec 3</dev/null
kill -INT "$pid"
expect_end 1
expect_replay unread

# Nothing was found, and the first schedule would run on to its limit. The line comes just before the search.
start --jobs 1 --max-instructions 1000000000 --out found -- "$guests/endings" runaway_steps
read_until "kept as found/earlier-1.json"
kill -TERM "$pid"
expect_end 143 "INCONCLUSIVE: the search was stopped after 0 schedules"
expect_text found/results.json '"verdict": "unfinished"'
if "$fastlock" report found >printed; then fail "the report of a stopped search passed"; fi

# Of several tests, those that had ended keep their verdicts.
start --jobs 1 --gtest --out each -- "$google_tests" '--gtest_filter=Racy.Sum:Each/*'
read_until "Racy.Sum: failed"
kill -TERM "$pid"
expect_end 1 "2 tests: 1 failed, 1 unfinished"
expect_text each/junit.xml 'tests="2" failures="1" errors="1"'

# Nothing reads this FIFO, so only the second signal can end the command.
mkfifo blocked
start --jobs 1 --keep-going --save blocked -- "$guests/ordering" no_lock
read_until "The search goes on"
kill -TERM "$pid"
read_until "repeat: "
kill -INT "$pid"
expect_end 130
