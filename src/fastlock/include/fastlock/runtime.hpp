// What a runtime sets and reads for the whole process: the mode, a collector's hooks and roots, and counters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "internal/attributes.h"

namespace fastlock {

class Header;

enum class Mode {
  lightweight,  // One CAS and a per-thread lock stack. Bits 8-63 of the header always stay in place.
  legacy,       // A Guard displaces the header to itself, and every other way to lock inflates.
  heavy,        // Every lock inflates.
};

struct Options {
  Mode mode = Mode::lightweight;

  // Abort on meeting a fast- or stack-locked header. Needs Mode::heavy.
  bool verify_heavy = false;

  // A thread calls these around every park, with no internal lock held. Between them it touches no header, so a
  // collector may move objects, and after_block may block until the collector is done. They must not throw, nor block
  // on a Header, and they must return on the thread that called them. A fiber calls its FiberParker instead.
  std::function<void()> before_block = nullptr;
  std::function<void()> after_block = nullptr;
};

// Replaces the defaults, which come from FASTLOCK_MODE and FASTLOCK_VERIFY_HEAVY. Throws std::invalid_argument if the
// options contradict each other, and std::logic_error after an earlier configure() or the first use of a lock.
FASTLOCK_EXPORT void configure(const Options& options);

// Replaces each object address that the library has stored by forward(address), which may get the same old address more
// than once. Every other thread must be outside the library, or between before_block and after_block.
// Every other fiber must be outside it too, or parked.
//
// forward must not throw. It runs under the library's internal locks, so it may read a header's payload, state and
// assigned hash, and call nothing else here. Throws std::logic_error in Mode::legacy.
FASTLOCK_ENTRY void visit_roots(const std::function<Header*(Header*)>& forward);

// Totals since the process started. They are exact when no other thread is in the library.
struct Stats {
  // Monitors created, by cause.
  struct Inflations {
    std::uint64_t contention = 0;    // Another thread held the lock.
    std::uint64_t wait = 0;          // A wait needs a wait set.
    std::uint64_t overflow = 0;      // The lock stack was full.
    std::uint64_t reentry = 0;       // The caller locked again what is not its newest lock, as in A, B, A.
    std::uint64_t mode = 0;          // The mode has no other way: Mode::heavy, or Mode::legacy without a Guard.
    std::uint64_t header_write = 0;  // A first hash or set_payload() met a displaced header.
    std::uint64_t unlock = 0;        // A displaced header could not be put back, as when Guards end out of order.

    std::uint64_t total() const noexcept {
      return contention + wait + overflow + reentry + mode + header_write + unlock;
    }
  };

  std::size_t live_monitors = 0;
  Inflations inflations;
  std::uint64_t deflations = 0;
  std::uint64_t slow_path_entries = 0;  // Locks and unlocks that the inline fast path did not complete.
};

FASTLOCK_EXPORT Stats stats() noexcept;

}  // namespace fastlock
