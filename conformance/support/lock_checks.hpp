// Checks and steps that serve any lock: an Adapter, or a Header.
#pragma once

#include <chrono>
#include <cstddef>

#include <gtest/gtest.h>

#include "support/actor.hpp"
#include "support/features.hpp"

namespace conformance {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A time-out that no passing test reaches.
inline constexpr std::chrono::hours long_time{24};

// Whether the calling thread, which has no hold, can take the lock at once.
template <class Lock>
bool is_free(Lock& lock) {
  if constexpr (requires { lock.is_free(); }) return lock.is_free();
  if (!lock.try_lock()) return false;
  lock.unlock();
  return true;
}

template <class Lock>
bool is_free_for(Actor& other, Lock& lock) {
  return other.run([&] { return is_free(lock); });
}

// For a case that is not about recursion, but takes several holds if the lock allows.
inline std::size_t up_to(std::size_t holds) { return includes(features_of_lock, Features::recursion) ? holds : 1; }

template <class Lock>
void lock_times(Lock& lock, std::size_t times) {
  for (; times > 0; --times) lock.lock();
}

template <class Lock>
void unlock_times(Lock& lock, std::size_t times) {
  for (; times > 0; --times) lock.unlock();
}

// A task that takes the lock and gives it back.
template <class Lock>
Actor::Task pass_through(Lock& lock) {
  return [&lock] {
    lock.lock();
    EXPECT_EQ(lock.hold_count(), 1U);
    lock.unlock();
  };
}

// As run_together(), but body(0) has blocked on the lock before the others begin, so contention is not left to chance.
template <class Lock>
void run_contending(Lock& lock, int threads, const Callback<void(int)>& body) {
  Actor first;
  lock.lock();
  first.start_until_blocked([&] { body(0); });
  run_together(threads - 1, [&](int index) { body(index + 1); }, [&] { lock.unlock(); });
}

// Leaves the lock released, with `successor` woken inside `task`, which locks it, and yet to look at it again.
template <class Lock>
void stop_in_hand_over(Lock& lock, Actor& successor, const Actor::Task& task) {
  lock.lock();
  successor.stop_on_waking();
  successor.start_until_blocked(task);
  lock.unlock();
  successor.await_stop();
}

// Leaves `actor` inside attempt(deadline), a timed lock of a held lock: it has woken from its block with the deadline
// past, and has yet to look at the lock again. The attempt returns true to say that it got the lock, and is over.
template <class Attempt>
void stop_at_time_out(Actor& actor, Clock::time_point& deadline, Attempt attempt) {
  actor.stop_on_waking();
  actor.start([&deadline, attempt] {
    // A time-out that passes before the thread has blocked misses the window, so the next one is longer.
    for (auto timeout = 1ms; !Actor::has_blocked(); timeout *= 2) {
      deadline = Clock::now() + timeout;
      if (attempt(deadline)) return;
    }
  });
  actor.await_stop();
  await([&] { return Clock::now() > deadline; });
}

}  // namespace conformance
