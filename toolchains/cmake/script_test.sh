# What the tests that are shell scripts share. Source it first: it gives them an empty folder, $scratch.
# shellcheck shell=bash
set -euo pipefail

scratch=$(mktemp -d)
clean_up() {
  jobs -p | xargs -r kill -KILL 2>/dev/null || true
  rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Without the program CTest lists the test as skipped, except under ci/test, where it fails.
need() {
  command -v "$1" >/dev/null && return
  echo "This test needs $1, which ci/test installs." >&2
  [[ -n ${FASTLOCK_NO_SKIP:-} ]] && exit 1
  exit 77
}

# expect_text FILE TEXT
expect_text() { grep -Fq -- "$2" "$1" || fail "no '$2' in:"$'\n'"$(cat "$1")"; }
