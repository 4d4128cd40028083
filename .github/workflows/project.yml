# The tests of the project's own tools, and the linters.
name: project

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    container:
      image: debian:12
      options: --init --security-opt seccomp=unconfined # The sanitizers need `setarch -R`.
    steps:
      # With git there, the checkout is a repository, whose files the linters list.
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git pipx
      - run: PIPX_BIN_DIR=/usr/local/bin pipx install ruff
      - uses: actions/checkout@v4
      - run: git config --global safe.directory "$PWD"
      - run: bash .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: results
          path: build/results
