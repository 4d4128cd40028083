#!/usr/bin/env bash
# Runs ci/deploy/release in a copy, in which the builds and the engine only record their calls and write small files.
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../toolchains/cmake/script_test.sh"
mkdir -p "$scratch"/{checkout/docker,bin}
(cd "$(dirname "$0")/../.." && cp --parents CMakeLists.txt ci/{common.sh,deploy/release} toolchains/targets.txt \
  examples/spin_lock/*.hpp "$scratch/checkout")
cd "$scratch"
sed -i 's/^\(project(fastlock VERSION\) [0-9.]*/\1 1.2.3/' checkout/CMakeLists.txt
export PATH=$scratch/bin:$PATH SCRATCH=$scratch
unset FASTLOCK_ENGINE

# Each fails if FAILS names it.
tool() {
  # shellcheck disable=SC2016 # The tool expands these.
  printf '#!%s\necho "${0##*/} $*" >>"$SCRATCH/calls"\n[[ ${FAILS-} != "${0##*/}" ]] || exit 1\n%s\n' "$BASH" "${2-}" >"$1"
  chmod +x "$1"
}
for script in checkout/ci/{install,build,deploy/check-sanitizers} fastlock; do tool "$script"; done
# shellcheck disable=SC2016 # The tools expand these.
{
  tool checkout/docker/run 'cat CMakeLists.txt >>"$SCRATCH/calls"'
  tool bin/cpack 'touch "$4/fastlock.deb"'
  tool bin/dpkg-deb 'install -D "$SCRATCH/fastlock" "$3/usr/bin/fastlock"'
  tool bin/docker '[[ $1 != save ]] || echo image >"$3"'
}

# expect STATUS FILES ARGUMENT...
expect() {
  local status=0
  rm -rf "my out" && mkdir "my out" && : >calls
  checkout/ci/deploy/release "${@:3}" >output 2>&1 || status=$?
  [[ $status == "$1" && $(ls "my out") == "$2" ]] || fail "${*:3} exited with $status: $(cat output; ls "my out")"
}

expect 0 fastlock.deb --tag v1.2.3 deb "my out"
expect_text calls "fastlock test"
expect 0 fastlock.deb --tag "" deb "my out" --target riscv64
expect_text calls "build --target=riscv64"
expect 0 "fastlock-1.2.3-$(uname -m)-image.tar.gz" image "my out"
expect_text calls "find_package(fastlock 1.2.3 EXACT REQUIRED)"
expect_text calls "docker tag localhost/fastlock localhost/fastlock:1.2.3"

for step in check-sanitizers fastlock; do FAILS=$step expect 2 "" deb "my out"; done
FAILS=build expect 1 "" deb "my out"
FAILS=run expect 2 "" image "my out"
expect 2 "" --tag v1.2.4 image "my out"
expect_text output "the tag is v1.2.4, but CMakeLists.txt has version 1.2.3"
expect 2 "" rpm "my out"
expect 2 "" deb "my out" --quick
