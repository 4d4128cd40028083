#!/usr/bin/env bash
# Reads the library's RISC-V machine code for orderings that no run can check. QEMU ignores them, and the explorer
# follows the formal model, which honours a lone sc.aq or lr.rl although the ISA manual promises nothing for either.
#
#   atomics_test.sh RISCV_CXX_COMPILER BUILT_LIBRARY
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=toolchains/cmake/script_test.sh
source "$here/../../../toolchains/cmake/script_test.sh"
compiler=$1 library=$2
cd "$scratch"

disassemble() { "$("$compiler" -print-prog-name=objdump)" --disassemble --demangle --no-show-raw-insn "$1"; }

# Prints each lone sc.aq and lr.rl of a listing, after the name of its function.
lone_orderings() { awk '/>:$/ && !/<\.L/ { name = $0 } $2 ~ /^(sc\.[wd]\.aq|lr\.[wd]\.rl)$/ { print name, $0 }' "$1"; }

# expect_no_lone_ordering OBJECT_OR_ARCHIVE. It leaves the code in the file `listing`.
expect_no_lone_ordering() {
  disassemble "$1" >listing
  [[ -z $(lone_orderings listing) ]] || fail "the ISA manual gives no ordering to these, in $1:"$'\n'"$(lone_orderings listing)"
  expect_text listing lr.d.aq
  expect_text listing sc.d.rl
}

# expect_atomics FUNCTION INSTRUCTIONS, where INSTRUCTIONS is a pattern for all of its fences, atomics and stores.
expect_atomics() {
  local code
  code=$(awk -v start="<$1>:" '/>:$/ && !/<\.L/ { inside = $2 == start }
    inside && $2 ~ /^(fence|lr\.|sc\.|amo|sd$)/ && $3 !~ /\(sp\)/ { print $2 ($2 == "fence" ? " " $3 : "") }' listing | xargs)
  [[ $code =~ ^($2)$ ]] || fail "$1 has '$code', and should have '$2'"
}

printf '%s a0, (a1)\n' lr.{w,d}{,.aq,.rl,.aqrl} >control.s
printf '%s a0, a2, (a1)\n' sc.{w,d}{,.aq,.rl,.aqrl} >>control.s
"$compiler" -c control.s
disassemble control.o >listing
found=$(lone_orderings listing | grep -Eo '(lr|sc)\.[a-z.]+' | xargs)
[[ $found == "lr.w.rl lr.d.rl sc.w.aq sc.d.aq" ]] || fail "among every form of lr and sc, the check rejects '$found'"

expect_no_lone_ordering "$library"

# What the headers put into a user's program.
cat >inline.cpp <<'END'
#include <fastlock/internal/entry_points.hpp>
using namespace fastlock_internal;
extern "C" bool lock(Word& word) { return lock_inline(word); }
extern "C" bool unlock(Word& word) { return unlock_inline(word); }
extern "C" bool cas_acquire(Word& word, HeaderWord seen) { return word.cas_acquire(seen, {}); }
extern "C" bool cas_release(Word& word, HeaderWord seen) { return word.cas_release(seen, {}); }
extern "C" bool cas_acquire_release(Word& word, HeaderWord seen) { return word.cas_acquire_release(seen, {}); }
extern "C" void store_release(Word& word) { word.store_release({}); }
extern "C" void clear_lock_byte_release(Word& word) { word.clear_lock_byte_release(); }
END
for port in -UFASTLOCK_PORTABLE -DFASTLOCK_PORTABLE; do
  "$compiler" -std=c++20 -O2 "$port" -I "$here/../include" -I "$here/../../../arch" -c inline.cpp
  expect_no_lone_ordering inline.o
done

release_fence='fence (io)?rw,(o|io)?r?w'
expect_atomics cas_acquire 'lr.d.aq sc.d'
expect_atomics cas_release 'lr.d sc.d.rl'
expect_atomics cas_acquire_release 'lr.d.aq sc.d.rl'
expect_atomics store_release "$release_fence (sd|amoswap.d)|amoswap.d.rl"
expect_atomics clear_lock_byte_release "$release_fence amoand.d|amoand.d.rl"
