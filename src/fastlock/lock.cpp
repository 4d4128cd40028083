// The slow paths of lock and unlock.
#include <atomic>
#include <new>

#include <fastlock/header.hpp>

#include "fatal.hpp"
#include "legacy/stack_locking.hpp"
#include "monitor_access.hpp"
#include "ownership.hpp"
#include "settings.hpp"
#include "spin_limits.hpp"
#include "thin_holds.hpp"

namespace fastlock_internal {
namespace {

using fastlock::State;

void note_slow_path_entry(const Word& word) {
  verify_heavy(word);
  if (this_thread.state == nullptr) return;
  std::atomic<std::uint64_t>& entries = this_thread.state->slow_path_entries;
  entries.store(entries.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

// A re-entry that the lock stack or the guard list cannot record moves all the holds into a monitor.
void reenter_through_monitor(Word& word) {
  InflationCause cause = &Inflations::mode;
  if (lock_stack.is_open())
    cause = lock_stack.at(lock_stack.top()) == &word ? &Inflations::overflow : &Inflations::reentry;
  MonitorAccess access(word);
  access.claim(cause);
  ++access.monitor()->holds;
}

void make_room_on_lock_stack() { MonitorAccess(*lock_stack.oldest()).claim(&Inflations::overflow); }

bool try_lock_byte(Word& word) {
  if (word.load().state() != State::unlocked) return false;
  if (lock_stack.is_full()) make_room_on_lock_stack();
  if (!try_fast_lock(word)) return false;
  tsan_acquire(&word);
  return true;
}

bool spin_for_lock_byte(Word& word, const ThreadState& self, Deadline deadline) {
  const unsigned usual_rounds = self.is_fiber ? spin_limits.fiber_rounds : spin_limits.backoff_rounds;
  const unsigned rounds = deadline.is_immediate() ? 0 : usual_rounds;
  for (unsigned round = 0; !try_lock_byte(word); ++round) {
    if (round == rounds || word.load().state() == State::inflated) return false;
    spin(spin_limits.first_backoff << round);
  }
  return true;
}

bool enter_monitor(Word& word, ThreadState& self, Deadline deadline) {
  MonitorAccess access(word);
  if (access.caller_owns_monitor()) {
    ++access.monitor()->holds;
    return true;
  }
  const State state = word.load().state();
  const bool thinly_held = state == State::fast_locked || state == State::stack_locked;
  if (thinly_held && deadline.has_passed()) return false;
  access.join(thinly_held || lock_stack.is_open() ? &Inflations::contention : &Inflations::mode);
  QueueNode node(self, !deadline.is_never());
  return access.contend(node, 1, deadline);
}

bool acquire(Word& word, ThreadState& self, Deadline deadline) {
  if (has_thin_hold(word)) {
    reenter_through_monitor(word);
    return true;
  }
  if (lock_stack.is_open() && spin_for_lock_byte(word, self, deadline)) return true;
  return enter_monitor(word, self, deadline);
}

// For an object anywhere on the lock stack. Fails only for the last hold of an inflated header.
bool try_unlock_from_lock_stack(Word& word) {
  const std::size_t holds = lock_stack.count(word);
  if (holds == 0) return false;
  if (holds == 1) {
    tsan_release(&word);
    HeaderWord seen = word.load();
    do {
      if (seen.state() != State::fast_locked) return false;
      // Releases to the CAS in try_fast_lock(), or the next owner reads stale data.
      // Scenario: unordered_release_races_contender.
    } while (!word.cas_release(seen, seen.unlocked()));
  }
  lock_stack.cut(word, 1);
  return true;
}

void exit_monitor(MonitorAccess& access) {
  try {
    access.claim(&Inflations::unlock);  // Only a displaced header can be without a monitor here.
  } catch (const std::bad_alloc&) {
    fatal("out of memory while unlocking a stack-locked header in legacy mode");
  }
  if (--access.monitor()->holds == 0) access.release();
}

void release(Word& word) {
  if (!try_unlock_from_lock_stack(word)) as_owner(word, "unlock", exit_monitor);
}

}  // namespace

bool lock_slow(Word& word, Deadline deadline) {
  ThreadState& self = current_thread();
  note_slow_path_entry(word);
  return acquire(word, self, deadline);
}

void unlock_slow(Word& word) {
  note_slow_path_entry(word);
  release(word);
}

void guard_lock_slow(Word& word, StackSlot& slot) {
  ThreadState& self = current_thread();
  note_slow_path_entry(word);
  if (settings().mode == fastlock::Mode::legacy && try_stack_lock(word, slot, self)) {
    tsan_acquire(&word);
  } else {
    acquire(word, self, Deadline::never());
  }
}

void guard_unlock_slow(Word& word, StackSlot& slot) {
  note_slow_path_entry(word);
  tsan_release(&word);
  if (this_thread.state == nullptr || !try_stack_unlock(word, slot, *this_thread.state)) release(word);
}

}  // namespace fastlock_internal
