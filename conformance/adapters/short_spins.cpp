// Makes fastlock block almost at once, in the tests of a lock that is built on its public interface.
//
// With the usual spins, a holder in the explorer nearly always leaves before a contender inflates the header. The races
// between an unlock and an inflation or a time-out would then go untested.
#include "spin_limits.hpp"

// Not static, so that the linker can be asked for it.
extern "C" [[gnu::constructor]] void fastlock_shorten_spins() {
  fastlock_internal::SpinLimits& limits = fastlock_internal::spin_limits;
  limits.first_backoff = limits.backoff_rounds = limits.successor = limits.successor_rounds = 1;
  limits.entrant = limits.reply = limits.internal_lock = 1;
}
