#!/usr/bin/env bash
# Finds a race in both directions, merges the results, and has page_checks.html measure their page in Chromium.
#
#   page_test.sh FASTLOCK AARCH64_COMPILER
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=toolchains/cmake/script_test.sh
source "$here/../../../../toolchains/cmake/script_test.sh"
# shellcheck source=ci/chromium.sh
source "$here/../../../../ci/chromium.sh"
need chromium
fastlock=$1 compiler=$2
cd "$scratch"

cat >race.c <<'END'
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
static _Atomic int message, ready, noise;
static void* write_message(void* unused) {
  __atomic_store_n(&message, 42, __ATOMIC_RELAXED);  // <img src=x> & </code>
  __atomic_store_n(&ready, 1, __ATOMIC_RELAXED);
  return unused;
}
static void* read_message(void* unused) {
  if (!__atomic_load_n(&ready, __ATOMIC_ACQUIRE) || __atomic_load_n(&message, __ATOMIC_RELAXED)) return unused;
  fputs("</pre><script>alert(1)</script>\n", stderr);
  abort();
}
static void* share_noise(void* unused) {
  __atomic_fetch_add(&noise, 1, __ATOMIC_RELAXED);
  return unused;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, share_noise, NULL);
  share_noise(NULL);
  pthread_join(thread, NULL);
  for (int i = 0; i < NOISE; ++i) __atomic_fetch_add(&noise, 1, __ATOMIC_RELAXED);
  pthread_create(&thread, NULL, THREAD, NULL);
  MAIN(NULL);
  return pthread_join(thread, NULL);
}
END

expect_failure() {
  local status=0
  "$fastlock" "$@" >output 2>&1 || status=$?
  ((status == 1)) || fail "exit status $status:"$'\n'"$(cat output)"
}
# search SOURCE PROGRAM THREAD MAIN NOISE
search() {
  [[ -e $1 ]] || cp race.c "$1"
  "$compiler" -x c -O1 -g -static -pthread "-DTHREAD=$3" "-DMAIN=$4" "-DNOISE=$5" "$1" -o "$2"
  expect_failure explore --jobs 1 --cpu lse --out "$2.out" -- "./$2"
}
search '<u>left.c' a write_message read_message 0
search '<u>left.c' 'b<u>' write_message read_message 1
search right.c c read_message write_message 400
rm ./*.c
expect_failure report ./*.out --out all
mv all/report.html . && rm -r all ./*.out

cp "$here/page_checks.html" .
headless_chromium --allow-file-access-from-files --dump-dom "file://$scratch/page_checks.html" >dom 2>log ||
  fail "Chromium failed:"$'\n'"$(cat log)"
sed -n '/<pre id="verdict">/,/<\/pre>/p' dom >verdict
expect_text verdict ">3 views, and nothing wrong<"
