// How long threads spin before they block. Tests lower these, before they start threads, to reach the parking paths.
#pragma once

#include <fastlock/internal/entry_points.hpp>

namespace fastlock_internal {

// In calls of spin_pause().
struct SpinLimits {
  unsigned first_backoff = 16;  // A contender's first pause. Each round doubles it.
  unsigned backoff_rounds = 6;
  // The same, for a woken thread that finds the lock taken again.
  unsigned successor = 32;
  unsigned successor_rounds = 7;
  unsigned entrant = 100;  // The oldest entrant, for its permit.
  unsigned reply = 3000;   // A waiter, for its permit: longer than a sleeping CPU takes to wake.
  unsigned internal_lock = 100;
};

inline constinit SpinLimits spin_limits;

inline void spin(unsigned pauses) {
  for (; pauses > 0; --pauses) spin_pause();
}

}  // namespace fastlock_internal
