// A sketch of a lock whose unlock has no atomic instruction, to show what that would gain and cost. It is not shipped.
#pragma once

#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <stdexcept>

#include "../../../src/fastlock/spin_limits.hpp"

namespace bench {

// The unlock stores, and then looks at the count of sleepers, with no fence between. A contender makes up for that by
// fencing every other thread with membarrier. It reads the lock after releasing it, so the next holder may not free it.
class PlainUnlock {
 public:
  using Held = std::lock_guard<PlainUnlock>;

  void lock() {
    if (!try_lock()) lock_contended();
  }

  void unlock() {
    byte_.store(0, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (sleepers_.load(std::memory_order_relaxed) != 0) wake_one();
  }

  static void prepare_process() {
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) != 0)
      throw std::runtime_error("this kernel refuses membarrier");
  }

 private:
  bool try_lock() {
    std::uint8_t free = 0;
    return byte_.compare_exchange_strong(free, 1, std::memory_order_acquire, std::memory_order_relaxed);
  }

  // It backs off as fastlock does.
  [[gnu::noinline]] void lock_contended() {
    constexpr fastlock_internal::SpinLimits limits;
    for (;;) {
      for (unsigned round = 0; round < limits.backoff_rounds; ++round) {
        fastlock_internal::spin(limits.first_backoff << round);
        if (byte_.load(std::memory_order_relaxed) == 0 && try_lock()) return;
      }
      const std::uint32_t wakes = wakes_;
      ++sleepers_;  // It may count too many, which costs a needless wake-up.
      syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0);
      if (try_lock()) return;
      syscall(SYS_futex, &wakes_, FUTEX_WAIT_PRIVATE, wakes, nullptr);
    }
  }

  [[gnu::noinline]] void wake_one() {
    std::uint32_t count = sleepers_;
    do {
      if (count == 0) return;
    } while (!sleepers_.compare_exchange_weak(count, count - 1));
    ++wakes_;
    syscall(SYS_futex, &wakes_, FUTEX_WAKE_PRIVATE, 1);
  }

  std::atomic<std::uint8_t> byte_{0};
  std::atomic<std::uint32_t> sleepers_{0};
  std::atomic<std::uint32_t> wakes_{0};
};

}  // namespace bench
