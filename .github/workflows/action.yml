# The action, as a user's workflow calls it: on the plain runner, and in bare containers.
name: action

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  example:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    container: ${{ matrix.container }}
    strategy:
      fail-fast: false
      matrix:
        container: ["", "debian:12", "debian:13"]
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          project: examples/spin_lock
          targets: x86_64 # The example's bug cannot show there.
