// Puts one thread or fiber to sleep until it has a permit.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "spin_limits.hpp"
#include "thread/futex.hpp"
#include "thread/internal_lock.hpp"

namespace fastlock {
class FiberParker;
}  // namespace fastlock

namespace fastlock_internal {

// unpark() may come late, even after the thread has ended. So a parker is never freed, and whoever parks checks again
// what it was waiting for.
//
// A thread that takes a permit sees what came before the unpark(): an interrupt flag, or a collector's move. Both sides
// use atomic updates of one word, so no store has to be kept ahead of a load, and no full fence is needed.
class Parker {
 public:
  // These take the permit, and sleep first if there is none. Only the parker's own thread or fiber calls them.
  void park(Deadline deadline) {
    sleep_as(sleeping, [&] { futex_wait(state_, sleeping, deadline); });
  }
  void park_fiber(Deadline deadline);

  // Spins until there is a permit, and leaves it for park(). Then neither side makes a system call.
  bool await_permit(unsigned nanoseconds) const {
    const auto has_permit = [this] { return state_.load(std::memory_order_relaxed) == permit; };
    return has_permit() || spin_until(nanoseconds, has_permit);
  }

  // With null, it returns once no call of the earlier one is in progress.
  void set_fiber(fastlock::FiberParker* fiber);
  void forget_unparkers_after_fork() { std::construct_at(&fiber_lock_); }

  // For a new thread, which has no use for its predecessor's.
  void drop_permit() { state_.store(empty, std::memory_order_relaxed); }

  void unpark() {
    // Pairs with the exchange in sleep_as(). Scenario: interrupt_races_wait, interrupt_twice.
    // audit(fence riscv64): C++ needs it, but there each caller's last atomic update has already ordered it.
    const std::uint32_t before = state_.exchange(permit, std::memory_order_release);
    if (before == sleeping) futex_wake_one(state_);
    if (before == fiber_sleeping) unpark_fiber();
  }

 private:
  static constexpr std::uint32_t empty = 0;
  static constexpr std::uint32_t permit = 1;
  static constexpr std::uint32_t sleeping = 2;
  static constexpr std::uint32_t fiber_sleeping = 3;

  template <class Sleep>
  FASTLOCK_INLINE void sleep_as(std::uint32_t sleeper, Sleep sleep) {
    std::uint32_t expected = empty;
    // If this were not atomic it could erase a permit. Scenario: interrupt_races_wait, notify_races_wait.
    if (state_.compare_exchange_strong(expected, sleeper, std::memory_order_relaxed)) sleep();
    // Pairs with unpark(). Without it this thread may use up the permit, miss what it was for, and park for ever.
    // Scenario: interrupt_races_park. audit(lock): on x86_64, taking the bucket lock after a park is a full fence.
    state_.exchange(empty, std::memory_order_acquire);
  }

  [[gnu::noinline]] void unpark_fiber();

  Futex state_{empty};
  InternalLock fiber_lock_;
  fastlock::FiberParker* fiber_ = nullptr;
};

}  // namespace fastlock_internal
