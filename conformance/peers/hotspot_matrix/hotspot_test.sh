#!/usr/bin/env bash
# Runs one of ci/hotspot's tests under QEMU, and shows that a VM in the wrong tier or locking mode fails it. To save time it
# builds only the program of the Java cases.
root=$(cd "$(dirname "$0")/../../.." && pwd)
# shellcheck source=toolchains/cmake/script_test.sh
source "$root/toolchains/cmake/script_test.sh"
need javac
need "$root/build/jdk/aarch64/usr/lib/jvm/java-21-openjdk-arm64/bin/java"
cd "$scratch"

program=own-hotspot.hotspot_heavy.hotspot_legacy.hotspot_lightweight
{
  cmake -S "$root/conformance/peers/hotspot_matrix" -B project -G Ninja -DFASTLOCK_TARGETS=aarch64 &&
    cmake --build project --target classes &&
    cmake -S "$root" -B target -G Ninja --toolchain "$root/toolchains/aarch64.cmake" -DFASTLOCK_SUB_BUILD=aarch64 \
      -DFASTLOCK_LOCKS="$scratch/project/fastlock-matrix/locks.cmake" &&
    cmake --build target --target "tests.aarch64.$program"
} >log 2>&1 || fail "$(cat log)"
echo "include(target/tests/aarch64.$program.cmake)" >CTestTestfile.cmake

# HotSpot reads _JAVA_OPTIONS last, so they override the test's own.
run_test() { _JAVA_OPTIONS=$1 ctest -V --no-tests=error -R '^aarch64.hotspot_lightweight.InflationInJava.C2$' >log 2>&1; }

# expect_failure JAVA_OPTIONS TEXT
expect_failure() {
  ! run_test "$1" || fail "the test passed with $1"
  expect_text log "$2"
}

run_test "" || fail "$(cat log)"
expect_text log "ok      theHolderReleasesALockThatAContenderInflated"
expect_failure -Xint "frames ran in INTERPRETER"
expect_failure "-XX:+TieredCompilation -XX:TieredStopAtLevel=1" "frames ran in C1"
expect_failure -XX:LockingMode=1 "needs LockingMode=2, but a locked object's header is that of LockingMode=1"
