#!/usr/bin/env bash
# Tests fastlock_test_lock() as a user calls it, from a project of its own.
#
#   peers_test.sh TOOLS peers TARGET       the locks in this folder pass, and lack what they do not declare
#   peers_test.sh TOOLS tutorial TARGET    docs/tutorial.md holds, and a C adapter may be a prebuilt archive
#   peers_test.sh TOOLS mistakes           a wrong call gets an error that names its cause
# shellcheck source=conformance/peers/as_a_user.sh
source "$(dirname "$0")/as_a_user.sh"

copy_example() { cp -r "$root/examples/spin_lock" "$scratch/my project"; }

# The lock `keeper` saves a notification for the next timed wait.
copy_peers_with_a_faulty_one() {
  cp -r "$root/conformance/peers" "$scratch"
  sed -i "s|(../.. |(\"$root\" |" "$scratch/peers/CMakeLists.txt"
  echo 'fastlock_test_lock(keeper ADAPTER keeper.hpp SUPPORTS recursion wait VARIANTS one two)' >>"$scratch/peers/CMakeLists.txt"
  sed 's/condition_.notify_one();/kept_ = true; &/; s/condition_.wait_for(/if (!kept_) &/; s/int holds_ = 0;/& bool kept_ = false;/' \
    "$scratch/peers/standard.hpp" >"$scratch/peers/keeper.hpp"
}

case $2 in
  peers)
    need /usr/lib/jvm/default-java/bin/javac
    copy_peers_with_a_faulty_one
    configure "$scratch/peers" || fail "$(cat "$log")"
    build
    expect_run 1 test "$target".keeper_{one,two}.Wait.ANotificationIsNotKeptForALaterWait
    expect_row '^0 passed, 2 failed$'
    expect_run 0 test --mode standard --mode pthread --mode hotspot
    expect_row 'standard +native +[0-9]+ ok '
    expect_row 'pthread +native +1 ok, [0-9]+ n/a'
    expect_row 'hotspot +native .* barriers unchecked'
    expect_run 0 test --mode hotspot --suite hash
    expect_row '^[1-9][0-9]* passed, 0 failed$'
    expect_run 3 test --mode pthread --suite wait
    expect_row '^0 passed, 0 failed, [0-9]+ not applicable$'
    ;;
  tutorial)
    copy_example
    mkdir -p "$scratch/my project/lib/$target"
    # This lock also insists on being told its variant, under QEMU and in the explorer.
    sed 's/pthread_mutex_init(/if (strcmp(getenv("FASTLOCK_MODE"), "prebuilt_one") != 0) abort(); &/' \
      "$root/conformance/peers/pthread.c" >"$scratch/a.c"
    "$target-linux-gnu-gcc" -c -I"$root/conformance/adapters/include" -include stdlib.h -include string.h \
      -o "$scratch/a.o" "$scratch/a.c"
    "$target-linux-gnu-ar" rcs "$scratch/my project/lib/$target/libmine.a" "$scratch/a.o"
    echo 'fastlock_test_lock(prebuilt C_FUNCTIONS LIBRARIES lib/<cpu>/libmine.a VARIANTS one)' \
      >>"$scratch/my project/CMakeLists.txt"
    configure "$scratch/my project" || fail "$(cat "$log")"
    build
    expect_run 0 test "$target".prebuilt_one.{Stress,Explore}.guarded_increment
    # On an Arm host the bug is real, and a stress run may show it.
    [[ $(uname -m) != x86_64 ]] || expect_run 0 test --mode spin --suite contention --suite stress
    expect_run 1 test "$target.spin.Explore.guarded_increment" --out "$scratch/results"
    expect_row 'overtaken by .* in SpinLock::unlock'
    expect_run 1 replay "$(find "$scratch/results" -name replay.json)"
    expect_run 1 test "$target.spin.Explore.try_lock_race" # It calls the lock through LinkedLock.
    expect_row 'overtaken by .*\.held_ in SpinLock::unlock \(spin_lock.hpp:13\)'
    sed -i s/memory_order_relaxed/memory_order_release/ "$scratch/my project/spin_lock.hpp"
    build
    compiled=$(find "$scratch/build/fastlock-matrix" -name '*.o' -newer "$scratch/my project/spin_lock.hpp" | grep -o '[^/]*\.dir' | sort)
    [[ $compiled == $'linked-spin.dir\nstress-spin.dir' ]] || fail "an edit to the lock compiled: $compiled"
    expect_run 0 test --mode spin --suite explore
    ctest --test-dir "$scratch/build" -R 'spin.Explore.guarded_increment$' --no-tests=error
    ;;
  mistakes)
    copy_example
    touch "$scratch/my project"/{soak,empty}.cpp
    while IFS='|' read -r arguments cause; do
      sed -i "s/^fastlock_test_lock.*/fastlock_test_lock($arguments)/" "$scratch/my project/CMakeLists.txt"
      expect_refusal "$cause" configure "$scratch/my project"
    done <<'END'
spin|needs either ADAPTER <header> or C_FUNCTIONS
Spin ADAPTER adapter.hpp|cannot name a lock
spin ADAPTER absent.hpp|absent.hpp, in ADAPTER of lock spin, does not exist
spin ADAPTER adapter.hpp SUPPORTS waiting|'waiting' is unknown in SUPPORTS
spin ADAPTER adapter.hpp TARGETS arm|'arm' is unknown in TARGETS
spin ADAPTER adapter.hpp VARIANTS fair fair|'spin_fair' cannot name a lock
spin ADAPTER adapter.hpp OWN_TESTS absent.c|absent.c, in OWN_TESTS of lock spin, does not exist
spin ADAPTER adapter.hpp OWN_SUITES hash|'hash' is unknown in OWN_SUITES
spin ADAPTER adapter.hpp OWN_SUITES inflation|no OWN_TESTS to fill them
spin ADAPTER adapter.hpp LIBRARIES my::lock|there is no CMake target my::lock, in LIBRARIES of lock spin
spin ADAPTER adapter.hpp SCENARIOS absent.cpp|absent.cpp, in SCENARIOS of lock spin, does not exist
spin ADAPTER adapter.hpp SCENARIOS soak.cpp|soak.cpp cannot be a scenario of lock spin
spin ADAPTER adapter.hpp SCENARIOS empty.cpp|defines no Scenario
a C_FUNCTIONS OWN_TESTS adapter.hpp OWN_SUITES inflation)\nfastlock_test_lock(b C_FUNCTIONS|b needs the same OWN_SUITES
END
    ;;
esac
