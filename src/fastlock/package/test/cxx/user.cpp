// A user's C++ program, which passes data between threads by every way that a lock or an interrupt offers.
// With an argument it leaves out a lock, which ThreadSanitizer must then report.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

#include <fastlock/fastlock.h>
#include <fastlock/fastlock.hpp>

namespace {

constexpr int rounds = 300;
fastlock::Header header;
fastlock::Header newer;
int count = 0;
volatile int unguarded = 0;

void add_in_every_way() {
  auto* for_c = reinterpret_cast<fastlock_header*>(&header);
  for (int round = 0; round < rounds; ++round) {
    {
      const fastlock::Guard held(header);
      ++count;
    }
    fastlock_lock(for_c);
    ++count;
    fastlock_unlock(for_c);
    header.lock();
    ++count;
    header.wait_for(std::chrono::seconds(0));
    header.unlock();
    while (!header.try_lock_for(std::chrono::microseconds(round))) std::this_thread::yield();
    newer.lock();
    ++count;
    header.unlock();
    newer.unlock();
  }
}

bool interrupt_passes_a_message() {
  int message = 0;
  std::thread sender([&message, receiver = fastlock::ThreadHandle::current()] {
    message = 1;
    receiver.interrupt();
  });
  bool passed = false;
  try {
    const fastlock::Guard held(header);
    header.wait([] { return false; });
  } catch (const fastlock::Interrupted&) {
    passed = message == 1;
  }
  sender.join();
  return passed;
}

}  // namespace

int main(int argc, char**) {
  if (argc > 1) {
    // ThreadSanitizer can miss two accesses at the same instant. A relaxed flag parts them without ordering them.
    std::atomic<int> written{0};
    std::thread other([&] {
      unguarded = 1;
      written.store(1, std::memory_order_relaxed);
    });
    while (written.load(std::memory_order_relaxed) == 0) std::this_thread::yield();
    unguarded = 2;
    other.join();
    return 0;
  }
  std::thread other(add_in_every_way);
  add_in_every_way();
  other.join();
  const bool right = count == 2 * 4 * rounds && interrupt_passes_a_message() && fastlock::find_deadlocks().empty();
  std::puts(right ? "C++ is right" : "C++ is wrong");
}
