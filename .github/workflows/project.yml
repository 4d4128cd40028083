# The tests of the project's own tools, on each distribution, and the linters.
name: project

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: check, image: "debian:12", script: .ci/run, results: results}
          - {name: debian-13, image: "debian:13", script: ci/test, results: results-debian-13}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: ${{ matrix.image }}
      options: --init --security-opt seccomp=unconfined # The sanitizers need `setarch -R`.
    steps:
      # With git there, the checkout is a repository, whose files the linters list.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git pipx
      - run: PIPX_BIN_DIR=/usr/local/bin pipx install ruff
      - uses: actions/checkout@v4
      - run: git config --global safe.directory "$PWD"
      - run: bash "$SCRIPT"
        env:
          SCRIPT: ${{ matrix.script }}
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: ${{ matrix.results }}
          path: build/results

  # Ubuntu's Chromium is a snap, which a container cannot run, so this job uses the runner's own.
  ubuntu-24-04:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      # Chromium's sandbox needs user namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ci/test
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: results-ubuntu-24-04
          path: build/results
