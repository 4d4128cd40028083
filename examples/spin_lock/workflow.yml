# Copy to .github/workflows/. It expects fastlock as a submodule in fastlock/, and a call of fastlock_test_lock().
name: lock

on: [push, pull_request]

permissions:
  contents: read

jobs:
  target:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container:
      image: debian:12
      options: --init
    strategy:
      fail-fast: false
      matrix:
        target: [x86_64, aarch64, aarch64-lse, riscv64]
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: fastlock/ci/install --target "$TARGET" debug
      - run: cmake -B build -G Ninja -DFASTLOCK_SOURCE="$PWD/fastlock" -DFASTLOCK_TARGETS="$TARGET"
      - run: cmake --build build --target fastlock-matrix
      - run: build/fastlock-matrix/bin/fastlock test --out results
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ matrix.target }}
          path: results
