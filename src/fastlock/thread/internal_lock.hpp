// The short lock that guards the library's own tables. It calls no blocking hook, and a forked child may release it.
#pragma once

#include <atomic>
#include <cstdint>

#include <fastlock/internal/tsan.hpp>

#include "fastlock_cas.hpp"
#include "spin_limits.hpp"
#include "thread/futex.hpp"

namespace fastlock_internal {

// unlock() touches the lock after it has released it, so it must never be freed.
class InternalLock {
 public:
  void lock() {
    if (!try_take()) lock_contended();
    // ThreadSanitizer sees the allocation and the freeing of a monitor even in a library built without it.
    tsan_acquire(this);
  }

  void unlock() {
    tsan_release(this);
    // Pairs with both acquires below. Without it the next holder reads a stale monitor.
    // Scenario: guarded_increment, deflation_races_enter.
    if (state_.exchange(free, std::memory_order_release) == has_sleepers) futex_wake_one(state_);
  }

 private:
  static constexpr std::uint32_t free = 0;
  static constexpr std::uint32_t held = 1;
  static constexpr std::uint32_t has_sleepers = 2;  // May be wrong only in that they have gone.

  bool try_take() {
    std::uint32_t expected = free;
    // Scenario: guarded_increment.
    return cas<std::memory_order_acquire>(state_, expected, held);
  }

  [[gnu::noinline]] void lock_contended() {
    const auto taken = [this] { return state_.load(std::memory_order_relaxed) == free && try_take(); };
    if (spin_until(spin_limits.internal_lock, taken)) return;
    // Scenario: deflation_races_enter.
    while (state_.exchange(has_sleepers, std::memory_order_acquire) != free) {
      futex_wait(state_, has_sleepers, Deadline::never());
    }
  }

  Futex state_{free};
};

}  // namespace fastlock_internal
