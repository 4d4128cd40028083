#!/usr/bin/env bash
# Runs ci/install in a copy of its files, on made-up machines whose apt-get and sudo only record their calls.
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../toolchains/cmake/script_test.sh"
cp -r "$(dirname "$0")/../ci" "$(dirname "$0")/../toolchains" "$scratch"
cd "$scratch"
printf '%s\r\n' "# A comment" "" "matrix  cmake  cmake" "matrix $scratch/none,$scratch/bin/lib* libnew libold" \
  "lint  tidy  tidy" >ci/packages.txt

tool() {
  printf '#!%s\n%s\n' "$BASH" "$2" >"bin/$1"
  chmod +x "bin/$1"
}

# machine CPU USER_ID
# shellcheck disable=SC2016 # The tools expand these themselves.
machine() {
  rm -rf bin calls && mkdir bin && touch calls
  for name in awk bash chmod dirname env grep paste sed sort touch tr; do ln -s "$(command -v $name)" bin; done
  tool uname "echo $1"
  tool id "echo $2"
  tool sudo 'echo sudo >>calls; exec "$@"'
  tool apt-cache '[[ $2 == *libnew* ]] || echo "  Candidate: 1"'
  tool apt-get 'echo "apt-get $*" >>calls
    [[ $1 == install ]] || exit 0
    for name in cmake lib tidy qemu-{x86_64,aarch64,riscv64} {x86_64,aarch64,riscv64}-linux-gnu-g++; do
      touch bin/$name; chmod +x bin/$name
    done'
}

# expect_status STATUS [ARGUMENT...]
expect_status() {
  local status=0
  PATH=$scratch/bin ci/install "${@:2}" >output 2>&1 || status=$?
  ((status == $1)) || fail "ci/install ${*:2} exited with $status: $(cat output)"
}

machine x86_64 0
expect_status 0
expect_text output "Installing: cmake g++-aarch64-linux-gnu g++-riscv64-linux-gnu libold qemu-user"
expect_text calls "--no-remove --no-install-recommends cmake g++-aarch64"
! grep -q sudo calls || fail "root used sudo"
: >calls
expect_status 0 lint
[[ ! -s calls && ! -s output ]] || fail "a second run did something"

machine aarch64 1000
expect_status 0 --target x86_64 --target=aarch64 lint
expect_text output "Installing: cmake g++-x86-64-linux-gnu libold qemu-user tidy"
expect_text calls sudo

machine x86_64 0
expect_status 2 --no-install --target riscv64
expect_text output "riscv64-linux-gnu-g++ (Debian package g++-riscv64-linux-gnu)"
expect_text output "qemu-riscv64 (Debian package qemu-user)"
! grep -q aarch64 output || fail "it asks for another target's tools"
expect_status 2 --target 'risc.*'
expect_text output "unknown target 'risc.*'. The targets are: x86_64 aarch64"
[[ ! -s calls ]] || fail "apt-get ran"

rm bin/apt-get
expect_status 2 --target portable
expect_text output "cmake (Debian package cmake)"
expect_text output "no apt-get"

machine x86_64 0
tool apt-get true
expect_status 2
expect_text output "their packages did not supply them"

# The explorer's libraries are installed unasked, but only `explorer` and `test` cannot do without them.
echo "explorer $scratch/bin/emulator emulator-dev" >>ci/packages.txt
machine x86_64 0
expect_status 2 --no-install
expect_text output "emulator (Debian package emulator-dev)"
expect_status 0
expect_text output "Installing: emulator-dev"
expect_text output "warning: the above are missing, and their packages did not supply them"
[[ $(grep -c update calls) == 1 ]] || fail "apt-get update did not run once: $(cat calls)"
expect_status 0 --no-install
expect_text output "warning: the above are missing, and --no-install was given"
tool apt-cache true
expect_status 0
expect_text output "warning: the above are missing, and this release offers no package named emulator-dev"
rm bin/apt-get
expect_status 0
expect_text output "emulator (Debian package emulator-dev)"
for group in explorer test; do
  expect_status 2 $group
  expect_text output "emulator (Debian package emulator-dev)"
done
touch bin/emulator
expect_status 0 explorer
[[ ! -s output ]] || fail "it warns of a library that is there: $(cat output)"
