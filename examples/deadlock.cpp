// Two threads deadlock while a third waits, and the main thread finds the cycle and prints a thread dump.
// To see the same from gdb, break at _exit: docs/debugging.md has the commands.
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <thread>

#include <fastlock/fastlock.hpp>

// Each payload stands for a class id. They are global so that gdb finds them from any frame.
// NOLINTBEGIN(misc-use-internal-linkage)
fastlock::Header savings(1);
fastlock::Header current(2);
fastlock::Header mailbox(3);
fastlock::Header ledger(4);
// NOLINTEND(misc-use-internal-linkage)

namespace {

std::atomic<int> ready{0};

void transfer(const char* name, fastlock::Header& from, fastlock::Header& to) {
  pthread_setname_np(pthread_self(), name);
  const fastlock::Guard source(from);
  for (++ready; ready < 2;) std::this_thread::yield();
  const fastlock::Guard destination(to);
}

void await_mail() {
  const fastlock::Guard held(mailbox);
  mailbox.wait_for(std::chrono::hours(24));
}

bool all_three_are_stuck(const fastlock::ThreadDump& dump) {
  int stuck = 0;
  for (const auto& thread : dump.threads) stuck += thread.object != nullptr && !thread.approximate ? 1 : 0;
  return stuck == 3;
}

}  // namespace

int main() {
  const unsigned hash = ledger.identity_hash();
  const fastlock::Guard outer(ledger);
  const fastlock::Guard inner(ledger);
  std::thread(transfer, "deposit", std::ref(current), std::ref(savings)).detach();
  std::thread(transfer, "withdraw", std::ref(savings), std::ref(current)).detach();
  std::thread(await_mail).detach();

  fastlock::ThreadDump dump;
  while (!all_three_are_stuck(dump = fastlock::thread_dump())) std::this_thread::yield();
  std::printf("savings is %p, current is %p, and the hash of ledger is %u\n%s", static_cast<void*>(&savings),
              static_cast<void*>(&current), hash, to_string(dump).c_str());
  std::fflush(stdout);
  std::_Exit(dump.deadlocks.size() == 1 && dump.deadlocks[0].size() == 2 ? 0 : 1);
}
