# The steps of ci/nightly, and a long stress run of every scenario on every target. Each night has a new seed.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  FASTLOCK_COMMIT: ${{ github.sha }} # The bare container has no git when it checks out.

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: debian:12
      options: --init --security-opt seccomp=unconfined # The sanitizers need `setarch -R`.
    strategy:
      fail-fast: false
      matrix:
        step: [seeds, exhaustive, audit, faults, compat, field, herd, hotspot, jit, projects, fuzz]
    env:
      STEP: ${{ matrix.step }}
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # ci/compat builds earlier commits.
      - run: git config --global --add safe.directory "$PWD"
      - run: ci/nightly --seed "$GITHUB_RUN_ID" "$STEP"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: checks-${{ matrix.step }}
          path: |
            build/nightly
            build/compat/saved-*
            build/field/*.txt
            build/jit/results
            build/jit/*.txt
            build/fuzz/*-crash-*
            build/fuzz/*-timeout-*
            build/fuzz/*-leak-*
            build/fuzz/*-oom-*
          overwrite: true

  soak:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: debian:12
      options: --init --security-opt seccomp=unconfined # The sanitizers need `setarch -R`.
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - run: ci/install debug
      - run: ci/fastlock stress --seconds 3000 --seed "$GITHUB_RUN_ID" --shard "$SHARD" --out results
        timeout-minutes: 100 # Less than the job's, so that the results so far are uploaded.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: results
          overwrite: true

  report:
    needs: soak
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: parts
      - shell: bash
        run: ci/summary parts report | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report
          overwrite: true
