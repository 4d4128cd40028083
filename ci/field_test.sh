#!/usr/bin/env bash
# Runs ci/field in a copy with a table of its own, where the compiler, QEMU and the explorer are made up.
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../toolchains/cmake/script_test.sh"
cp -r "$(dirname "$0")/../ci" "$(dirname "$0")/../toolchains" "$scratch"
cd "$scratch"
mkdir -p bin build/{bin,field} examples/field
sed -i "s|/etc/os-release|$scratch/os-release|" ci/field
echo VERSION_CODENAME=bookworm >os-release
printf '%s\n' "# A comment" "test good good.c -lgood" "  passes 10" "" "test bad bad.cpp" "  fails 20 --cpu llsc" \
  "  says ^FAILED: deadlock" "  says in un+lock" "  passes 30 -- fenced" >examples/field/tests.txt
export PATH=$scratch/bin:$PATH

tool() {
  printf '#!%s\n%s\n%s\n' "$BASH" "echo \"$1 \$*\" >>calls" "${2:-}" >"$1"
  chmod +x "$1"
}
for name in ci/{install,sysroot,build} bin/aarch64-linux-gnu-{gcc,g++}; do tool "$name"; done
# shellcheck disable=SC2016 # The tools expand these themselves.
{
  tool bin/qemu-aarch64 'exit "${QEMU:-0}"'
  tool build/bin/fastlock '[[ $* == */bad ]] || exit "${GOOD:-0}"
    printf "%s\n" "FAILED: ${KIND:-deadlock}" "in ${PLACE:-unlock}"
    exit "${BAD:-1}"'
}

# expect_run STATUS TEXT [ARGUMENT...]
expect_run() {
  local status=0
  : >calls
  ci/field "${@:3}" >output 2>&1 || status=$?
  ((status == $1)) || fail "ci/field ${*:3} exited with $status: $(cat output)"
  expect_text output "$2"
}

expect_run 0 "5 passed, 0 failed" --no-install
for call in "ci/sysroot --no-install aarch64" "ci/build command" "good.c -lgood" "g++ -std=c++20" \
  "--seed 1 --schedules 20 --cpu llsc -- build/field/bad" "--schedules 30 -- build/field/bad fenced"; do
  expect_text calls "$call"
done
expect_run 0 "2 passed, 0 failed" --fastlock build/bin/fastlock good
! grep -q ci/build calls || fail "it built a command that it was given"

GOOD=1 expect_run 1 "3 passed, 2 failed"
GOOD=3 expect_run 1 "good passes: the explorer exited with 3, not 0"
BAD=0 expect_run 1 "the explorer exited with 0, not 1"
KIND=livelock expect_run 1 "no line matches '^FAILED: deadlock'"
PLACE=lock expect_run 1 "no line matches 'in un+lock'"
QEMU=134 expect_run 1 "bad passes under QEMU: it exited with 134"

expect_run 2 "unknown test 'goo.'. The tests are: good bad" goo.
expect_run 2 "--fastlock needs the path" --fastlock
tool bin/aarch64-linux-gnu-gcc false
expect_run 2 "good.c does not compile"
echo "  pases 10" >>examples/field/tests.txt
expect_run 2 "unknown kind: pases 10" bad
echo VERSION_CODENAME=trixie >os-release
expect_run 2 "not Debian 12"
