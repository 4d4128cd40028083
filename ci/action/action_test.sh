#!/usr/bin/env bash
# Runs the action's scripts in turn, as the runner does, on a project whose one test has a saved failure.
#
#   action_test.sh FASTLOCK
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../toolchains/cmake/script_test.sh"
root=$(realpath "$(dirname "$0")/../..")
action="$scratch/the action"
export GITHUB_WORKSPACE="$scratch/work space" RUNNER_TEMP="$scratch/temp files" GITHUB_SHA=c0ffee
export GITHUB_OUTPUT=$scratch/outputs GITHUB_STEP_SUMMARY=$scratch/summary SCRATCH=$scratch INPUT_PROJECT="my lock"
unset FASTLOCK_COMMIT INPUT_TARGETS INPUT_OPTIONS

# A value that the runner pastes into a command could end it, and start another.
awk '$1 == "run:" && (/\$\{\{/ || $2 ~ /^[|>]/) { print; found = 1 } END { exit found }' "$root/action.yml" ||
  fail "action.yml must have only one-line commands, with no expression in them"

mkdir -p "$action" "$GITHUB_WORKSPACE/my lock" "$RUNNER_TEMP/fastlock-tools/bin"
(cd "$root" && cp -r --parents ci/{action,common.sh,summary} toolchains/targets.txt "$action")
printf '*\r\n!ci\r\n!toolchains\r\n' >"$action/.dockerignore"
cd "$GITHUB_WORKSPACE"
touch "my lock"/{CMakeLists.txt,lock.c}
ln -s "$1" "$RUNNER_TEMP/fastlock-tools/bin/fastlock"
cat >"$action/ci/install" <<'END'
#!/bin/sh
echo "install $*"
END
cat >"$RUNNER_TEMP/fastlock-tools/bin/fastlock-project" <<'END'
#!/bin/sh
echo "commit $FASTLOCK_COMMIT"
printf '[%s]' "$@"
printf '\n::error::from a test\r# not a heading'
[ ! -e "$SCRATCH/saved.json" ] || install -D "$SCRATCH/saved.json" "$7/results.json"
exit "$STATUS"
END
chmod +x "$action/ci/install" "$RUNNER_TEMP/fastlock-tools/bin/fastlock-project"
explanation='{"cause": "a missing release", "blamed": ["'$PWD'/my lock/lock.c:7"], "ending_place": "", "details": "",
  "newer_sources": [], "places": [], "events": []}'
saved=$(<"$root/src/cli/tests/results-v1/results.json")
echo "${saved/'"verdict": "failed"'/'"explanation": '$explanation', "verdict": "failed"'}" >../saved.json

output() { sed -n "s/^$1=//p" "$GITHUB_OUTPUT"; }

# step SCRIPT STATUS
step() {
  local status=0 arguments=()
  if [[ $1 == prepare ]]; then
    : >"$GITHUB_OUTPUT" && : >"$GITHUB_STEP_SUMMARY"
  else
    arguments=("$(output prefix)" "$(output work)")
  fi
  "$action/ci/action/$1" "${arguments[@]}" >../log 2>&1 || status=$?
  ((status == $2)) || fail "$1 exited with $status: $(cat ../log)"
}

# shellcheck disable=SC2016 # Nothing may expand it.
{
  INPUT_TARGETS=$'aarch64, x86_64\nriscv64' INPUT_OPTIONS='* "$(touch ran) b"' step prepare 0
  expect_text ../log "install --target=aarch64 --target=x86_64 --target=riscv64 debug"
  STATUS=1 step test 1
  expect_text ../log '[--target=aarch64][--target=x86_64][--target=riscv64][*][$(touch ran) b]'
}
expect_text ../log "[--source][my lock]"
expect_text ../log "commit c0ffee"
token=$(sed -n '1s/^::stop-commands:://p' ../log)
[[ -n $token && $(tail -n 1 ../log) == "::$token::" ]] || fail "a test's output could be obeyed: $(cat ../log)"
step report 0
expect_text ../log "::error file=my lock/lock.c,line=7,"
expect_text ../summary "1/1 FAILED"
[[ -f $(output results)/report.html ]] || fail "there is no page to upload"

# The cache serves until a source of the tools changes.
key=$(output key)
touch "$action/README.md"
step prepare 0
[[ $(output key) == "$key" ]] || fail "the key changed for nothing"
echo "# A change" >>"$action/toolchains/targets.txt"
step prepare 0
[[ $(output key) != "$key" ]] || fail "the key outlived a change"

# Status 0 with no results, as after --list, is no pass. The results of the first use must not stand in for them.
rm ../saved.json
STATUS=0 step test 0
! grep -Fq '[]' ../log || fail "no arguments became an empty one"
step report 2
expect_text ../summary "no test ran"
expect_text ../summary "    ::error::from a test # not a heading"

step prepare 0
echo "{" >../saved.json
STATUS=0 step test 0
step report 1
expect_text ../summary "incomplete"

refusal() {
  step prepare 2
  expect_text ../log "$1"
}
INPUT_PROJECT=elsewhere refusal "no CMakeLists.txt in"
INPUT_TARGETS="aarch64 arm" refusal "unknown target 'arm'"
INPUT_OPTIONS="--shard=1/2" refusal "one shard"
INPUT_OPTIONS="--out mine" refusal "chooses --out"
INPUT_OPTIONS="it's" refusal "open quote"
