// The fast path for any other CPU: 64-bit std::atomic operations on the whole word.
#pragma once

#include <cstddef>

#include <fastlock/internal/lock_stack.hpp>

namespace fastlock_internal {

inline constexpr char port_name[] = "portable";

FASTLOCK_INLINE bool try_fast_lock(Word& word) {
  // check_room
  const std::size_t room = lock_stack.top();
  if (room == 0) return false;
  // check_reentry
  if (lock_stack.at(room) != &word) {
    // cas_lock_byte
    HeaderWord seen = word.load();
    do {
      if (seen.state() != fastlock::State::unlocked) return false;
      // Acquires from the CAS in try_fast_unlock(), or the new owner reads stale data. Scenario: guarded_increment.
    } while (!word.cas_acquire(seen, seen.fast_locked()));
  }
  // push
  lock_stack.set(room - 1, &word);
  lock_stack.set_top(room - 1);
  return true;
}

FASTLOCK_INLINE bool try_fast_unlock(Word& word) {
  // check_top
  const std::size_t room = lock_stack.top();
  if (lock_stack.at(room) != &word) return false;
  // check_reentry
  if (lock_stack.at(room + 1) != &word) {
    // cas_lock_byte
    HeaderWord seen = word.load();
    do {
      if (seen.state() != fastlock::State::fast_locked) return false;
      // Releases to the CAS in try_fast_lock(). A plain store would erase an inflation. Scenario: guarded_increment.
    } while (!word.cas_acquire_release(seen, seen.unlocked()));
  }
  // pop
  lock_stack.set_top(room + 1);
  return true;
}

// Keeps the compiler from deleting the loop around it.
FASTLOCK_INLINE void spin_pause() { asm volatile(""); }

}  // namespace fastlock_internal
