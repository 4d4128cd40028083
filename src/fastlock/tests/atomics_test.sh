#!/usr/bin/env bash
# Reads the RISC-V code of each ordered write to a header word. GCC 12 drops some releases, and QEMU does not notice.
#
#   atomics_test.sh RISCV_CXX_COMPILER
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../../toolchains/cmake/script_test.sh"

"$1" -std=c++20 -O2 -S -I "$(dirname "$0")/../include" -o "$scratch/code.s" -x c++ - <<'END'
#include <fastlock/internal/header_word.hpp>
using namespace fastlock_internal;
extern "C" bool cas_acquire(Word& word, HeaderWord seen) { return word.cas_acquire(seen, {}); }
extern "C" bool cas_release(Word& word, HeaderWord seen) { return word.cas_release(seen, {}); }
extern "C" bool cas_acquire_release(Word& word, HeaderWord seen) { return word.cas_acquire_release(seen, {}); }
extern "C" void store_release(Word& word) { word.store_release({}); }
extern "C" void clear_lock_byte_release(Word& word) { word.clear_lock_byte_release(); }
END

# expect_code FUNCTION PATTERN
expect_code() {
  local code
  code=$(sed -n "/^$1:/,/\.size/p" "$scratch/code.s" | tr '\t\n' '  ')
  [[ $code =~ $2 ]] || fail "$1 does not match '$2': $code"
}

acquire='\.d\.aq'
release='fence +(io)?rw,(o|io)?r?w.*(sc\.d|amo|sd )|(sc|amo[a-z]+)\.d\.(aq)?rl'
expect_code cas_acquire "$acquire"
expect_code cas_acquire_release "$acquire"
for function in cas_release cas_acquire_release store_release clear_lock_byte_release; do expect_code $function "$release"; done
