# Every target on every push and pull request, and one merged report.
name: matrix

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: matrix-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  FASTLOCK_COMMIT: ${{ github.sha }} # The bare container has no git when it checks out.

jobs:
  targets:
    runs-on: ubuntu-24.04
    outputs:
      list: ${{ steps.list.outputs.list }}
    steps:
      - uses: actions/checkout@v4
      - id: list
        run: echo "list=$(ci/targets --json)" >> "$GITHUB_OUTPUT"

  target:
    needs: targets
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: debian:12
      options: --init --security-opt seccomp=unconfined # The sanitizers need `setarch -R`.
    strategy:
      fail-fast: false
      matrix:
        target: ${{ fromJSON(needs.targets.outputs.list) }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: ci/install --target "$TARGET" debug
      - run: ci/matrix --target "$TARGET" --out results
        timeout-minutes: 45 # Less than the job's, so that the results so far are uploaded.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: ${{ matrix.target }}
          path: results # With the evidence: programs, backtraces, cores and the explorer's replay files.
          overwrite: true

  # Real Arm hardware reorders memory, as QEMU does not. Set the repository variable FASTLOCK_NATIVE_ARM to true.
  native-arm:
    if: vars.FASTLOCK_NATIVE_ARM == 'true'
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 60
    container:
      image: debian:12
      options: --init
    steps:
      - uses: actions/checkout@v4
      - run: ci/install --target aarch64 debug
      - run: ci/matrix --target aarch64 --target aarch64-lse --out results
        timeout-minutes: 45
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: native-arm
          path: results
          overwrite: true

  report:
    needs: [target, native-arm]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    container: debian:12
    env:
      EXTRA_JOB: ${{ needs.native-arm.result != 'skipped' && 'native-arm' || '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: "!report"
          path: parts
      - shell: bash
        run: |
          mapfile -t jobs < <(ci/targets)
          ci/summary parts report "${jobs[@]}" ${EXTRA_JOB:+"$EXTRA_JOB"} | tee -a "$GITHUB_STEP_SUMMARY"
      - if: failure()
        run: build/bin/fastlock report report --annotate .
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report
          overwrite: true
