#!/usr/bin/env bash
# Runs fastlock-project with the real CMake, and an installed package whose matrix only prints what it was given.
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../toolchains/cmake/script_test.sh"
prefix="$scratch/the prefix"
mkdir -p "$prefix"/{bin,lib/cmake/fastlock} "$scratch/my project"
cp "$(dirname "$0")/fastlock-project" "$prefix/bin"
cd "$scratch/my project"
unset FASTLOCK_CMAKE_OPTIONS

printf '#!/bin/sh\necho installed "$@"\n' >"$prefix/bin/fastlock"
chmod +x "$prefix/bin/fastlock"
cat >"$prefix/lib/cmake/fastlock/fastlock-config.cmake" <<'END'
function(fastlock_add_tests)
  file(WRITE ${CMAKE_BINARY_DIR}/program
       "#!/bin/sh\necho 'built [${FASTLOCK_TARGETS}] [${MINE}] [${FASTLOCK_TOOLS}]' \"$@\"\nexit 3\n")
  add_custom_target(fastlock-matrix ALL COMMAND test ! -e broken COMMAND install -D program fastlock-matrix/bin/fastlock)
endfunction()
END
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(mine NONE)
find_package(fastlock REQUIRED NO_CMAKE_SYSTEM_PATH)
if(NOT NO_TESTS)
  fastlock_add_tests()
endif()
END

# expect STATUS STDOUT ARGUMENT...
expect() {
  local status=0 output
  output=$("$prefix/bin/fastlock-project" "${@:3}" 2>../errors) || status=$?
  [[ $status == "$1" && $output == "$2" ]] || fail "${*:3} exited with $status: $output $(cat ../errors)"
}

for words in "replay a.json" "test --help" "audit -- mine" "help test" --version; do
  read -ra arguments <<<"$words"
  expect 0 "installed $words" "${arguments[@]}"
done
[[ ! -e build-docker ]] || fail "it built what it did not need"

tools="[$(realpath "$prefix")/bin]"
expect 3 "built [a;b] [] $tools test --target a --target=b" test --target a --target=b
[[ $(<build-docker/.gitignore) == '*' ]] || fail "git would list the build"
# shellcheck disable=SC2016 # Nothing may expand it.
FASTLOCK_CMAKE_OPTIONS='-DOTHER=1 "-DMINE=$(id) *"' expect 3 'built [] [$(id) *] '"$tools stress" stress

# The program of the earlier build must not run.
touch build-docker/broken
expect 2 "" test
expect_text ../errors "did not build"
FASTLOCK_CMAKE_OPTIONS=-DNO_TESTS=ON expect 2 "" test
expect_text ../errors "calls neither"
FASTLOCK_CMAKE_OPTIONS="-DA='b" expect 2 "" test
expect_text ../errors "open quote"
expect 2 "" --source .. test
expect_text ../errors "no CMakeLists.txt in"
