#!/usr/bin/env bash
# Runs examples/deadlock under real gdb, and compares what the extension prints with what the program itself printed.
#
#   gdb_test.sh MODE PROGRAM [EMULATOR...]
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../toolchains/cmake/script_test.sh"
need gdb-multiarch
export FASTLOCK_MODE=$1 FASTLOCK_VERIFY_HEAVY=0
program=$2
emulator=("${@:3}")
extension=$(cd "$(dirname "$0")" && pwd)/fastlock_gdb.py
cd "$scratch"

cat >inspect.gdb <<'END'
set logging file gdb.txt
set logging overwrite on
set logging enabled on
fastlock dump
print ledger
print mailbox
fastlock header &savings
END

run_gdb() { gdb-multiarch -nx -batch -iex 'set debuginfod enabled off' -iex 'set auto-load off' -x "$extension" "$@"; }

# A core file and QEMU's stub give no thread names.
dump_in() { sed -En '/^(fastlock thread dump|(thread|fiber) [0-9]|deadlock:|  holds|  thread)/{s/ ".*"//; p}' "$1"; }

check() {
  local savings current hash state
  read -r savings current hash < <(sed -En 's/^savings is (.*), current is (.*), and .* is /\1 \2 /p' program.txt)
  diff <(dump_in program.txt) <(dump_in gdb.txt) || fail "the dumps of the program and of gdb differ"
  expect_text gdb.txt "deadlock:"
  expect_text gdb.txt "needs $savings, held by thread"
  expect_text gdb.txt "needs $current, held by thread"
  case $FASTLOCK_MODE in
    lightweight) state=fast_locked ;;
    legacy) state=stack_locked ;;
    heavy) state=inflated ;;
  esac
  expect_text gdb.txt "= {state = $state, owner = thread 1, holds = 2, hash = $hash, payload = 4}"
  expect_text gdb.txt "= {state = inflated, owner = no known thread, hash = none, payload = 3}"
  expect_text gdb.txt "{state = inflated, owner = $(sed -n "s/.* needs $savings, held by //p" gdb.txt), holds = 1, hash"
  rm gdb.txt
}

if ((${#emulator[@]})); then
  "${emulator[@]}" -g "$scratch/stub" "$program" >program.txt &
  # Until the stub listens.
  until grep -q " 00010000 .* $scratch/stub$" /proc/net/unix; do kill -0 $!; done
  run_gdb -ex 'target remote stub' -ex 'break _exit' -ex continue -x inspect.gdb -ex kill "$program"
  check
else
  run_gdb -ex 'break _exit' -ex 'run >program.txt' -ex 'generate-core-file core' -x inspect.gdb "$program"
  expect_text gdb.txt '"withdraw" (tid '
  check
  run_gdb -x inspect.gdb "$program" core
  check
  if [[ $FASTLOCK_MODE != legacy ]]; then
    run_gdb -ex 'break _exit' -ex 'run dump >program.txt' -ex 'fastlock dump' "${program%/*}/fibers" >gdb.txt
    expect_text gdb.txt ", held by fiber 1"
    diff <(dump_in program.txt | sed 's/ (approximate)//') <(dump_in gdb.txt) || fail "the two dumps of fibers differ"
  fi
fi
