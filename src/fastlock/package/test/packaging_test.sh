#!/usr/bin/env bash
# Builds and runs users' programs outside the checkout, taking the library in each way that it offers.
#
#   packaging_test.sh static|shared C_COMPILER CXX_COMPILER     the installed package, natively
#   packaging_test.sh subproject C_COMPILER CXX_COMPILER        FetchContent and add_subdirectory, natively
#   packaging_test.sh cross TOOLCHAIN_FILE EMULATOR...          the package and FetchContent, cross-compiled
#   packaging_test.sh lto C_COMPILER CXX_COMPILER               fibers, with the library inlined into its caller
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../../../toolchains/cmake/script_test.sh"
here=$(cd "$(dirname "$0")" && pwd)
checkout=$(cd "$here/../../../.." && pwd)
kind=$1
emulator=()
if [[ $kind == cross ]]; then
  tools=(--toolchain "$2")
  emulator=("${@:3}")
else
  cc=$2 cxx=$3
  need "$cxx"
  tools=("-DCMAKE_C_COMPILER=$cc" "-DCMAKE_CXX_COMPILER=$cxx")
fi
unset FASTLOCK_MODE FASTLOCK_VERIFY_HEAVY
cd "$scratch"
cp -r "$here/c" "$here/cxx" .

# build SOURCE BUILD [OPTION...]. Any search for a package but fastlock's own fails, as on a machine with none.
build() {
  cmake -S "$1" -B "$2" --no-warn-unused-cli "${tools[@]}" "${@:3}" -DFASTLOCK_GOOGLETEST_DIR=/none \
    -DCMAKE_DISABLE_FIND_PACKAGE_{Boost,CLI11,nlohmann_json,GTest,LLVM}=ON
  cmake --build "$2"
}

# expect_right LANGUAGE PROGRAM
expect_right() {
  "${emulator[@]}" "$2" >output 2>&1 || fail "$2 exited with $?: $(cat output)"
  expect_text output "$1 is right"
}

# The package is moved after its installation, and its build tree deleted.
use_installed_package() {
  build "$checkout" library -DFASTLOCK_LIBRARY_ONLY=ON -DFASTLOCK_WERROR=ON -DCMAKE_INSTALL_LIBDIR=lib "$@"
  cmake --install library --prefix first-place
  rm -r library
  mv first-place package
  build cxx cxx-package "-DCMAKE_PREFIX_PATH=$scratch/package"
  expect_right C++ cxx-package/user
  build c c-package "-DCMAKE_PREFIX_PATH=$scratch/package"
  expect_right C c-package/user
  [[ -f package/share/fastlock/gdb/fastlock_gdb.py ]] || fail "the gdb extension is not installed"
}

use_fetch_content() {
  need git
  mkdir origin
  tar -C "$checkout" -c CMakeLists.txt LICENSE arch gdb src toolchains | tar -C origin -x
  git -C origin init -q -b main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm "A copy"
  build cxx cxx-fetched "-DFASTLOCK_URL=file://$scratch/origin"
  expect_right C++ cxx-fetched/user
  cmake --install cxx-fetched --prefix unwanted
  [[ ! -e unwanted ]] || fail "as a subproject, fastlock added itself to the user's installation"
}

use_pkg_config() {
  need pkg-config
  export LD_LIBRARY_PATH=$scratch/package/lib
  read -ra flags < <(PKG_CONFIG_PATH=package/lib/pkgconfig pkg-config --cflags --libs fastlock)
  "$cc" -std=c11 c/user.c "${flags[@]}" -o c-user
  expect_right C ./c-user
  "$cxx" -std=c++20 -fno-exceptions -fno-rtti -fsyntax-only -Ipackage/include -x c++ - <<<'#include <fastlock/fastlock.hpp>'
}

# The library itself has no instrumentation.
use_thread_sanitizer() {
  "$cxx" -std=c++20 -O1 -fsanitize=thread cxx/user.cpp "${flags[@]}" -o tsan-user
  if setarch -R true 2>/dev/null; then emulator=(setarch -R); fi
  export TSAN_OPTIONS=atexit_sleep_ms=0
  for mode in lightweight legacy heavy; do FASTLOCK_MODE=$mode expect_right C++ ./tsan-user; done
  ! "${emulator[@]}" ./tsan-user racy 2>output || fail "ThreadSanitizer missed a real race"
  expect_text output "data race"
}

# From the sources, since an archive of such objects needs an `ar` of the compiler's own version.
use_link_time_optimisation() {
  local library=$checkout/src/fastlock
  printf '#include "%s"\n' "$library"/{,dump/,legacy/,thread/}*.cpp "$library"/c/c_{header,status}.cpp | grep -v '_test\.cpp"' >library.cpp
  "$cxx" -std=c++20 -O2 -flto -I"$library"{,/include} -I"$checkout/arch" -o fibers library.cpp \
    "$checkout/conformance/programs/fibers.cpp"
  for mode in lightweight legacy heavy; do FASTLOCK_MODE=$mode ./fibers || fail "the fibers failed in $mode mode"; done
  for mode in lightweight heavy; do FASTLOCK_MODE=$mode ./fibers known || fail "a fiber lost its holds in $mode mode"; done
}

check_shared_library() {
  readelf -d package/lib/libfastlock.so >dynamic
  expect_text dynamic NODELETE
  expect_text dynamic "[libfastlock.so.$(PKG_CONFIG_PATH=package/lib/pkgconfig pkg-config --modversion fastlock)]"
  nm -DC --defined-only package/lib/libfastlock.so | cut -d ' ' -f 3- | sed 's/[[(].*//' | LC_ALL=C sort -u |
    diff "$here/exports.txt" - || fail "the shared library's exports differ from exports.txt"
}

case $kind in
  static | shared)
    use_installed_package "-DBUILD_SHARED_LIBS=$([[ $kind == shared ]] && echo ON || echo OFF)"
    use_pkg_config
    use_thread_sanitizer
    if [[ $kind == shared ]]; then check_shared_library; fi
    ;;
  subproject)
    use_fetch_content
    build c c-subdirectory "-DFASTLOCK_DIR=$checkout"
    expect_right C c-subdirectory/user
    ;;
  lto) use_link_time_optimisation ;;
  cross)
    use_installed_package -DCMAKE_BUILD_TYPE=Debug
    use_fetch_content
    ;;
  *) fail "unknown kind '$kind'" ;;
esac
