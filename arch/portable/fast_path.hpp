// The fast path for any other CPU: 64-bit std::atomic operations on the whole word.
#pragma once

#include <cstddef>

#include <fastlock/internal/lock_stack.hpp>

namespace fastlock_internal {

inline constexpr char port_name[] = "portable";

// A call is the only portable way to make the compiler read the thread pointer again, and the volatile asm keeps it
// from merging two calls. Hidden, so that the call is direct in a shared object too.
//
// The asm also hides the address's origin. On x86_64, GCC's -fsanitize=null tests the flags of the addition that forms
// a thread-local address, and the linker then turns that addition into an instruction that sets none.
[[gnu::noinline, gnu::visibility("hidden")]] inline LockStack& own_lock_stack() {
  LockStack* stack = &lock_stack;
  asm volatile("" : "+r"(stack));
  return *stack;
}

FASTLOCK_INLINE bool try_fast_lock(Word& word) {
  LockStack& stack = own_lock_stack();
  // check_room
  const std::size_t room = stack.top();
  if (room == 0) return false;
  // check_reentry
  if (stack.at(room) != &word) {
    // cas_lock_byte
    HeaderWord seen = word.load();
    do {
      if (seen.state() != fastlock::State::unlocked) return false;
      // Acquires from the CAS in try_fast_unlock(), or the new owner reads stale data. Scenario: guarded_increment.
    } while (!word.cas_acquire(seen, seen.fast_locked()));
  }
  // push
  stack.set(room - 1, &word);
  stack.set_top(room - 1);
  return true;
}

FASTLOCK_INLINE bool try_fast_unlock(Word& word) {
  LockStack& stack = own_lock_stack();
  // check_top
  const std::size_t room = stack.top();
  if (stack.at(room) != &word) return false;
  // check_reentry
  if (stack.at(room + 1) != &word) {
    // cas_lock_byte
    HeaderWord seen = word.load();
    do {
      if (seen.state() != fastlock::State::fast_locked) return false;
      // Releases to the CAS in try_fast_lock(). A plain store would erase an inflation. Scenario: guarded_increment.
    } while (!word.cas_release(seen, seen.unlocked()));
  }
  // pop
  stack.set_top(room + 1);
  return true;
}

// Keeps the compiler from deleting the loop around it.
FASTLOCK_INLINE void spin_pause() { asm volatile(""); }

}  // namespace fastlock_internal
