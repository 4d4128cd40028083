#!/usr/bin/env bash
# Searches protocol.pml with Spin.
#
#   protocol_test.sh holds [OPTION...]    every state, with the model's options such as -DN=3, has no error
#   protocol_test.sh traps                breaking each rule gives an error, so the model's checks can fail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=toolchains/cmake/script_test.sh
source "$here/../../../toolchains/cmake/script_test.sh"
need spin
cd "$scratch"

# search OPTIMISATION LOG2_OF_TABLE OPTION... A waiter that nobody notifies is legal, hence -E.
search() {
  spin "${@:3}" -a "$here/protocol.pml"
  gcc "$1" -w -DSAFETY -DCOLLAPSE -DMEMLIM=16000 -o pan pan.c
  ./pan -E -n -m$((1 << ($2 - 1))) "-w$2" >report
}

if [[ $1 == holds ]]; then
  if [[ " $* " == *" -DN=3 "* ]]; then search -O2 27 "${@:2}"; else search -O0 20 "${@:2}"; fi
  expect_text report "errors: 0"
  ! grep -E "Search not completed|depth too small" report || fail "the search left states out"
  grep "states, stored" report
else
  for trap in 1 2 3 4 5 6 7 8; do
    search -O0 20 "-DTRAP=$trap"
    expect_text report "assertion violated"
    echo "Trap $trap: $(grep -m1 "assertion violated" report)"
  done
fi
