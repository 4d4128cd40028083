// Puts one thread to sleep until it has a permit.
#pragma once

#include <atomic>
#include <cstdint>

#include "spin_limits.hpp"
#include "thread/futex.hpp"

namespace fastlock_internal {

// unpark() may come late, even after the thread has ended. So a parker is never freed, and whoever parks checks again
// what it was waiting for.
//
// A thread that takes a permit sees what came before the unpark(): an interrupt flag, or a collector's move. Both sides
// use atomic updates of one word, so no store has to be kept ahead of a load, and no full fence is needed.
class Parker {
 public:
  // Takes the permit, and sleeps first if there is none. Only the parker's own thread calls this.
  void park(Deadline deadline) {
    std::uint32_t expected = empty;
    // If this were not atomic it could erase a permit. Scenario: interrupt_races_wait, notify_races_wait.
    if (state_.compare_exchange_strong(expected, sleeping, std::memory_order_relaxed)) {
      futex_wait(state_, sleeping, deadline);
    }
    // Pairs with unpark(). Without it this thread may use up the permit, miss what it was for, and park for ever.
    // Scenario: interrupt_races_park. audit(lock): on x86_64, taking the bucket lock after a park is a full fence.
    state_.exchange(empty, std::memory_order_acquire);
  }

  // Spins until there is a permit, and leaves it for park(). Then neither side makes a system call.
  bool await_permit(unsigned pauses) const {
    for (; pauses > 0; --pauses) {
      if (state_.load(std::memory_order_relaxed) == permit) return true;
      spin_pause();
    }
    return false;
  }

  // For a new thread, which has no use for its predecessor's.
  void drop_permit() { state_.store(empty, std::memory_order_relaxed); }

  void unpark() {
    // Pairs with the exchange in park(). Scenario: interrupt_races_wait, interrupt_twice.
    // audit(fence riscv64): C++ needs it, but there each caller's last atomic update has already ordered it.
    if (state_.exchange(permit, std::memory_order_release) == sleeping) futex_wake_one(state_);
  }

 private:
  static constexpr std::uint32_t empty = 0;
  static constexpr std::uint32_t permit = 1;
  static constexpr std::uint32_t sleeping = 2;

  Futex state_{empty};
};

}  // namespace fastlock_internal
