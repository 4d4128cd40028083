// A spin lock with a bug that no test on x86_64 can show, under QEMU or not. docs/tutorial.md finds and fixes it.
#pragma once

#include <atomic>
#include <thread>

class SpinLock {
 public:
  void lock() {
    while (!try_lock()) std::this_thread::yield();
  }
  bool try_lock() { return held_.exchange(1, std::memory_order_acquire) == 0; }
  void unlock() { held_.store(0, std::memory_order_relaxed); }

 private:
  std::atomic<int> held_{0};
};
