#!/bin/sh
# Runs one compile or link command of a project's build in the matrix, with the flags that the matrix needs.
#
#   adjust_command.sh CPU sanitize=[SANITIZERS] compile|static|dynamic COMMAND...
set -u
cpu=$1 sanitizers=${2#sanitize=} step=$3
shift 3

level="" debug=-g
for word; do
  shift
  case $word in
    # The target decides on sanitizers and on the CPU, and the explorer's reports need the symbols.
    -fsanitize* | -static-lib?san | -march=native | -mtune=native | -mcpu=native | -s) continue ;;
    */gtest-all.cc | */gmock-all.cc) debug=-g0 ;; # It takes a third of their time.
    -O0 | -Og) level="" ;;
    -O*) level=$word ;;
  esac
  set -- "$@" "$word"
done
[ -z "$sanitizers" ] || set -- "$@" "-fsanitize=$sanitizers" -fno-sanitize-recover=all
# Unoptimised, GCC makes every std::atomic sequentially consistent, so an order that is too weak is not in the program.
[ -n "$level" ] || set -- "$@" -O2

# The project's own build shows its warnings. Another CPU or level has others, which must not stop this one.
[ "$step" != compile ] || exec "$@" -w "$debug"

# On RISC-V, relaxation makes a link eight times slower, and GCC 12 calls libatomic for less than four bytes.
[ "$cpu" != riscv64 ] || set -- "$@" -Wl,--no-relax,--push-state,--as-needed -latomic -Wl,--pop-state
# A program stays dynamic if it needs a shared library, or loads one.
if [ "$step" = static ] && warnings=$(LC_ALL=C "$@" -static 2>&1); then
  case $warnings in
    *"Using 'dlopen'"*) ;;
    *) exit 0 ;;
  esac
fi
exec "$@"
