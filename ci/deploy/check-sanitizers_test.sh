#!/usr/bin/env bash
# Runs check-sanitizers with a setarch that may refuse, and a compiler whose programs crash on their third start.
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../../toolchains/cmake/script_test.sh"
check=$(realpath "$(dirname "$0")/check-sanitizers")
cd "$scratch"
mkdir bin
cat >bin/setarch <<'END'
#!/bin/sh
test -e allowed
END
cat >bin/g++ <<'END'
#!/bin/sh
while [ "$1" != -o ]; do shift; done
cp program "$2"
END
cat >program <<'END'
#!/bin/sh
echo >>starts
if [ -e high ] && [ "$(wc -l <starts)" = 3 ]; then echo "FATAL: unexpected memory mapping" && exit 66; fi
END
chmod +x bin/* program
export PATH=$scratch/bin:$PATH CXX=g++

expect_status() {
  local status=0
  : >starts
  "$check" >output 2>&1 || status=$?
  ((status == $1)) || fail "$2: it exited with $status: $(cat output)"
}

expect_status 0 "with little randomisation"
touch high
expect_status 1 "with much"
expect_text output "cannot start here: FATAL: unexpected memory mapping"
expect_text output "FASTLOCK_SECCOMP=unconfined"
CXX=false expect_status 0 "with no sanitizer to try"
touch allowed
expect_status 0 "where setarch turns it off"
