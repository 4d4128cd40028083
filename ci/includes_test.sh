#!/usr/bin/env bash
# Runs ci/includes on a small tree, with one include at a time.
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../toolchains/cmake/script_test.sh"

# expect allowed|refused FILE HEADER
expect() {
  local result=allowed
  rm -rf "$scratch/src" && mkdir -p "$scratch/src"/{base,command,runner,cli,explorer,"${2%/*}"}
  echo "#include $3" >"$scratch/src/$2"
  "$(dirname "$0")/includes" "$scratch/src" >"$scratch/output" || result=refused
  [[ $result == "$1" ]] || fail "$3 in $2 was $result"
  [[ $result == allowed ]] || grep -q "^$2:" "$scratch/output" || fail "the message does not name $2"
}

expect allowed explorer/kernel/a.cpp '"explorer/memory/b.hpp"'
expect allowed explorer/core/a_test.cpp '"explorer/tests/b.hpp"'
expect allowed cli/a.cpp '"runner/tools/b.hpp"'
expect refused explorer/memory/a.hpp '"explorer/kernel/b.hpp"'
expect refused explorer/commands/a.cpp '"runner/process/b.hpp"'
expect refused explorer/commands/a_test.cpp '<runner/process/b.hpp>'
expect refused explorer/core/a.cpp '"explorer/core/../../runner/run/b.hpp"'
expect refused explorer/kernel/a.cpp '<fastlock/internal/header_word.hpp>'
expect refused runner/run/a.cpp '<fastlock_port.hpp>'
expect refused base/a.cpp '"command/b.hpp"'
expect refused runner/new/a.cpp '<vector>'
