// How long threads spin before they block. Tests lower these, before they start threads, to reach the parking paths.
#pragma once

#include <chrono>

#include <fastlock/internal/entry_points.hpp>

namespace fastlock_internal {

// In nanoseconds, since a spin_pause() takes one cycle on some CPUs and over a hundred on others.
struct SpinLimits {
  unsigned first_backoff = 320;  // A contender's first pause. Each round doubles it.
  unsigned backoff_rounds = 6;
  // The same, for a woken thread that finds the lock taken again.
  unsigned successor = 640;
  unsigned successor_rounds = 7;
  unsigned entrant = 2'000;  // The oldest entrant, for its permit.
  unsigned reply = 60'000;   // A waiter, for its permit: longer than a sleeping CPU takes to wake.
  unsigned internal_lock = 2'000;
  unsigned fiber_rounds = 2;  // For both kinds of round. The holder may need the fiber's own carrier.
};

inline constinit SpinLimits spin_limits;

// Spins until `done` holds, or for about so many nanoseconds, and returns whether it held.
//
// Reading the clock can act as a barrier. So nothing comes after the look that succeeds, where it would hide a missing
// acquire in the caller.
template <class Done>
bool spin_until(unsigned nanoseconds, Done done) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point end{};
  // No step is faster than this, and the count ends the spin if the clock is coarse.
  constexpr unsigned shortest_step = 8;
  for (unsigned steps_left = nanoseconds / shortest_step;; --steps_left) {
    spin_pause();
    if (done()) return true;
    if (steps_left == 0) return false;
    const Clock::time_point now = Clock::now();
    if (end == Clock::time_point{}) end = now + std::chrono::nanoseconds(nanoseconds);
    if (now >= end) return false;
  }
}

inline void spin(unsigned nanoseconds) {
  spin_until(nanoseconds, [] { return false; });
}

}  // namespace fastlock_internal
