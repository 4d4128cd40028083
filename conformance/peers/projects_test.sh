#!/usr/bin/env bash
# Tests fastlock_add_tests() as a user calls it, from a project outside the checkout. ci/projects runs the slow ones.
#
#   projects_test.sh TOOLS example TARGET     examples/mailbox, with an installed package that has been moved
#   projects_test.sh TOOLS cases TARGET       each case in odd_cases/ gets its verdict, with fastlock from a git URL
#   projects_test.sh TOOLS mistakes TARGET    a wrong call or setting gets an error that names its cause
#   projects_test.sh TOOLS package TARGET     two lines find a missing release, with the installed package
#   projects_test.sh TOOLS fetched TARGET     the same, with fastlock and GoogleTest fetched from git URLs
#   projects_test.sh TOOLS submodule TARGET   the same, with both as subdirectories
#   projects_test.sh TOOLS libraries TARGET   a lock's CMake targets bring their settings, and must be static
# shellcheck source=conformance/peers/as_a_user.sh
source "$(dirname "$0")/as_a_user.sh"
project="$scratch/my project"
lists=$project/CMakeLists.txt

# make_repository NAME FOLDER FILE...
make_repository() {
  need git
  mkdir "$scratch/$1"
  tar -C "$2" -c "${@:3}" | tar -C "$scratch/$1" -x
  git -C "$scratch/$1" init -q -b main
  git -C "$scratch/$1" add .
  git -C "$scratch/$1" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm "A copy"
}
publish_fastlock() { make_repository fastlock "$root" CMakeLists.txt LICENSE arch conformance gdb src stress toolchains; }

# The full build installs the same files, and the tests of its own matrix besides.
install_library() {
  { cmake -S "$root" -B "$scratch/library" -DFASTLOCK_LIBRARY_ONLY=ON -DCMAKE_BUILD_TYPE=Debug && cmake --build "$scratch/library" &&
    cmake --install "$scratch/library" --prefix "$scratch/first"; } >"$log" 2>&1 || fail "$(cat "$log")"
  rm -r "$scratch/library"
  mv "$scratch/first" "$scratch/the package"
  export CMAKE_PREFIX_PATH="$scratch/the package"
}
install_tools() { install -D -t "$scratch/the package/bin" "$tools"/fastlock{,-explorer}; }

# The example, as it was before it knew of fastlock.
copy_plain_example() {
  cp -r "$root/examples/mailbox" "$project"
  sed -i '/^# An installed fastlock/,$d' "$lists"
}

expect_the_missing_release() {
  local test=$target.mailbox_test.Explore.Mailbox.DeliversToAnotherThread
  # On an Arm host the bug is real, and a run may show it.
  [[ $(uname -m) != x86_64 ]] || { expect_run 0 test --suite run && expect_row 'mailbox_test +QEMU +2 ok'; }
  expect_run 1 test --mode mailbox_test --suite explore --out "$scratch/results"
  expect_row 'Make the store in Mailbox::post \(mailbox.cpp:6\) a release'
  expect_row '^0 passed, 1 failed, 1 not applicable$'
  expect_text "$scratch/results/report.html" "$test"
  [[ ! -e $scratch/build/fastlock-matrix/src/explorer ]] || fail "the tools were built again"
}

# Prints "NAME: VERDICT[: REASON]" for each test, without the target, and without what follows a comma in the reason.
verdicts() {
  python3 -c '
import json, sys
for test in json.load(open(sys.argv[1], encoding="utf-8"))["tests"]:
    parts = [test["name"].split(".", 1)[1], test["verdict"], test.get("reason", "").split(",")[0]]
    print(": ".join(filter(None, parts)))' "$1"
}

case $2 in
  example)
    install_library
    cp -r "$root/examples/mailbox" "$project"
    expect_refusal "Only fastlock's library is installed" configure_with "$project"
    install_tools
    configure_with "$project" || fail "$(cat "$log")"
    build --target fastlock-matrix
    expect_the_missing_release
    expect_run 0 test try_lock_takes_no_ticket ticket.Explore.guarded_increment ticket.Stress.two_entrants
    expect_row '^4 passed, 0 failed$'

    sed -i s/memory_order_relaxed/memory_order_release/ "$project/mailbox.cpp"
    sed -i s/memory_order_release/memory_order_relaxed/ "$project/ticket_lock.cpp"
    build --target fastlock-matrix
    expect_run 0 test --mode mailbox_test --schedules 100
    expect_row '^3 passed, 0 failed, 1 not applicable$'
    ! ctest --test-dir "$scratch/build" -R 'Explore.try_lock_takes_no_ticket' --output-on-failure >"$log" 2>&1 || fail "$(cat "$log")"
    expect_row 'Make the store in TicketLock::unlock \(ticket_lock.cpp:16\) a release'
    rm -r "$project" "$scratch/build"
    fastlock=$tools/fastlock expect_run 1 replay "$(find "$scratch/results" -name replay.json)"
    ;;
  cases)
    need python3
    publish_fastlock
    cp -r "$root/conformance/peers/odd_cases" "$project"
    FASTLOCK_TOOLS=$tools configure_with "$project" -DFASTLOCK_URL="file://$scratch/fastlock" -DODD_OPTION=ON \
      -DCMAKE_C_COMPILER_LAUNCHER="sh;-c;echo \"\$*\" >>'$scratch/launched' && exec \"\$@\";sh" || fail "$(cat "$log")"
    rm -rf "$scratch/fastlock" # The cross builds fetch nothing.
    build --target fastlock-matrix
    expect_text "$scratch/launched" plain.c
    [[ -z $(ls "$project/bin") ]] || fail "a build of the matrix wrote into the sources"
    GTEST_FILTER=none GTEST_BRIEF=1 expect_run 1 test --out "$scratch/results"
    verdicts "$scratch/results/results.json" | diff "$project/verdicts.txt" - || fail "the verdicts differ"

    ctest --test-dir "$scratch/build" -R 'SkipsLate|NoThread|DISABLED|\.it.s|OddDeathTest.Exits' >"$log" 2>&1 || true
    expect_row ' 1 tests failed out of 10$'
    [[ $(grep -c '(Skipped)$' "$log") == 5 ]] || fail "CTest did not skip 5 tests: $(cat "$log")"
    ;;
  mistakes)
    mkdir "$project"
    echo 'int main(void) { return 0; }' >"$project/t.c"
    # write_project LINES
    write_project() {
      printf '%b\n' 'cmake_minimum_required(VERSION 3.22)' 'project(p C)' "add_subdirectory(\"$root\" fastlock EXCLUDE_FROM_ALL)" \
        'add_executable(t t.c)' 'add_executable(stress t.c)' 'add_library(l t.c)' "$1" >"$lists"
    }
    while IFS='|' read -r arguments cause; do
      write_project "fastlock_add_tests($arguments)"
      expect_refusal "$cause" configure "$project"
    done <<'END'
absent|there is no CMake target 'absent'
l|'l' is not an executable
stress|'stress' cannot name a row
t)\nfastlock_add_tests(t|'t' cannot name a row
t FILTER x|unknown arguments: FILTER;x
t TARGETS arm|'arm' is unknown in TARGETS
t SCHEDULES many|SCHEDULES needs a whole number
t TIMEOUT|TIMEOUT needs a value
t ENVIRONMENT HOME|ENVIRONMENT needs NAME=VALUE
t EXPLORE_OPTIONS --seconds 3|EXPLORE_OPTIONS cannot have --seconds
END
    write_project 'if(NOT FASTLOCK_PROJECT_PLAN)\nfastlock_add_tests(t)\nendif()'
    FASTLOCK_TOOLS=$scratch expect_refusal "There is no fastlock in $scratch" configure_with "$project" -DFASTLOCK_TOOLS=
    configure "$project" || fail "$(cat "$log")"
    build_matrix() { cmake --build "$scratch/build" --target fastlock-matrix >"$log" 2>&1; }
    expect_refusal "calls fastlock for 't' in its own build, but not in its build for $target" build_matrix
    expect_run 1 test
    expect_row 'NOT_BUILT'
    ;;
  package)
    install_library
    install_tools
    copy_plain_example
    printf '%s\n' 'find_package(fastlock REQUIRED)' 'fastlock_add_tests(mailbox_test)' >>"$lists"
    configure_with "$project" || fail "$(cat "$log")"
    build
    expect_the_missing_release
    ;;
  fetched)
    publish_fastlock
    make_repository googletest /usr/src/googletest .
    copy_plain_example
    sed -i "s|^find_package(GTest.*|include(FetchContent)\nFetchContent_Declare(googletest GIT_REPOSITORY file://$scratch/googletest GIT_TAG main)\nFetchContent_MakeAvailable(googletest)|" "$lists"
    # The two lines, and one word.
    sed -i "s|^FetchContent_MakeAvailable(googletest|FetchContent_Declare(fastlock GIT_REPOSITORY file://$scratch/fastlock GIT_TAG main)\n& fastlock|" "$lists"
    echo 'fastlock_add_tests(mailbox_test)' >>"$lists"
    configure_with "$project" -DFASTLOCK_TOOLS="$tools" -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=Debug || fail "$(cat "$log")"
    build --target fastlock-matrix
    expect_the_missing_release
    ;;
  submodule)
    publish_fastlock
    copy_plain_example
    sed -i 's|^find_package(GTest.*|add_subdirectory(/usr/src/googletest googletest)|' "$lists"
    git -C "$project" init -q
    git -C "$project" -c protocol.file.allow=always submodule -q add "file://$scratch/fastlock"
    printf '%s\n' 'add_subdirectory(fastlock)' 'fastlock_add_tests(mailbox_test)' >>"$lists"
    FASTLOCK_TOOLS=$tools configure_with "$project" -DCMAKE_BUILD_TYPE=Release || fail "$(cat "$log")"
    build --target fastlock-matrix
    expect_the_missing_release
    ;;
  libraries)
    cp -r "$root/examples/mailbox" "$project"
    sed -i '/^find_package(GTest/,$d' "$lists"
    cat >>"$lists" <<'END'
add_subdirectory(${FASTLOCK_SOURCE} fastlock EXCLUDE_FROM_ALL)
fastlock_test_lock(ticket ADAPTER adapter.hpp LIBRARIES my::locks m)
add_library(locks ${KIND} ticket_lock.cpp)
add_library(my::locks ALIAS locks)
add_library(made INTERFACE)
file(CONFIGURE OUTPUT "made here/made.hpp" CONTENT "static_assert(sizeof(TEXT) == 4 && __cplusplus > 202002);")
target_include_directories(made SYSTEM INTERFACE "${PROJECT_BINARY_DIR}/made here")
target_compile_definitions(made INTERFACE [[TEXT="a b"]])
target_compile_features(made INTERFACE cxx_std_23)
target_link_libraries(locks PUBLIC made)
END
    echo '#include <made.hpp>' >>"$project/adapter.hpp"
    configure "$project" -DKIND=SHARED || fail "$(cat "$log")"
    build_matrix() { cmake --build "$scratch/build" --target fastlock-matrix >"$log" 2>&1; }
    expect_refusal "Give LIBRARIES a static library, or add NATIVE_ONLY" build_matrix
    for kind in STATIC OBJECT; do
      configure "$project" -DKIND=$kind || fail "$(cat "$log")"
      build --target fastlock-matrix
      expect_run 0 test guarded_increment
    done
    ;;
  *) fail "unknown test '$2'" ;;
esac
