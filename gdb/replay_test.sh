#!/usr/bin/env bash
# Finds the race of a program that uses fastlock, and follows it backwards under real gdb.
#
#   replay_test.sh FASTLOCK COMPILER LIBRARY
# shellcheck source=toolchains/cmake/script_test.sh
source "$(dirname "$0")/../toolchains/cmake/script_test.sh"
need gdb-multiarch
fastlock=$1 compiler=$2 library=$3
root=$(cd "$(dirname "$0")/.." && pwd)
cd "$scratch"

cat >race.cpp <<'END'
#include <pthread.h>
#include <fastlock/fastlock.hpp>

fastlock::Header ledger;
volatile int flags[2];
int entries, saw[2];

void* take_part(void* number) {
  const int me = number != nullptr;
  {
    const fastlock::Guard held(ledger);
    ++entries;
  }
  flags[me] = 1;  // The store.
  const int seen = flags[1 - me];
  saw[me] = seen;  // After the load.
  return nullptr;
}

int main() {
  pthread_t threads[2];
  for (long i = 0; i < 2; ++i) pthread_create(&threads[i], nullptr, take_part, reinterpret_cast<void*>(i));
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
  return saw[0] || saw[1] ? 0 : 1;
}
END
"$compiler" -std=c++20 -g -static -pthread -I"$root/src/fastlock/include" -I"$root/arch" race.cpp "$library" -o race

# In heavy mode, every lock takes the slow path.
status=0
"$fastlock" explore --jobs 1 --env FASTLOCK_MODE=heavy --save race.json -- ./race >search.txt || status=$?
((status == 1)) || fail "the search did not find the race: $(cat search.txt)"

cat >session.gdb <<END
break race.cpp:$(grep -n 'After the load' race.cpp | cut -d: -f1)
reverse-continue
delete
printf "the load saw %d\n", seen
set \$reader = me
watch -location flags[1 - me]
reverse-continue
printf "the other thread: %d\n", me != \$reader
printf "before the store: %d\n", flags[me]
delete
stepi
printf "after the store: %d\n", flags[me]
reverse-stepi
printf "before it again: %d\n", flags[me]
break fastlock_internal::guard_lock_slow
reverse-continue
backtrace
delete
watch entries
continue
fastlock dump
END
"$fastlock" replay race.json --gdb -- -nx -batch -iex 'set debuginfod enabled off' -iex 'set auto-load off' \
  -x "$root/gdb/fastlock_gdb.py" -x session.gdb >gdb.txt 2>&1 || fail "gdb failed: $(cat gdb.txt)"

for text in "FAILED: the program exited with status 1" "the load saw 0" "// The store." "the other thread: 1" \
  "before the store: 0" "after the store: 1" "before it again: 0" "Breakpoint 3, fastlock_internal::guard_lock_slow" \
  "in take_part (" "New value = " "  holds 0x"; do
  expect_text gdb.txt "$text"
done
