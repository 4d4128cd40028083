// Notices that a thread's registers, and the memory that it writes, have come back to an earlier state.
#pragma once

#include <bit>

#include "explorer/core/basics.hpp"

namespace fastlock::explorer {

// The exclusive or of these over some stores is zero if they leave memory as it was.
constexpr std::uint64_t hash_of_change(Address address, std::uint64_t before, std::uint64_t after) {
  std::uint64_t hash = 0;
  for (std::uint64_t changed = before ^ after; changed != 0; ++address, changed >>= 8, before >>= 8, after >>= 8)
    hash ^= mix(address << 8 | (before & 0xff)) ^ mix(address << 8 | (after & 0xff));
  return hash;
}

// Brent's cycle detection.
struct StateCycle {
  void sample(std::uint64_t registers) {
    const std::uint64_t state = mix(registers) ^ memory;
    repeats = repeats || (samples != 0 && state == anchor);
    if (std::has_single_bit(++samples)) anchor = state;
  }

  std::uint64_t memory = 0;
  std::uint64_t anchor = 0;
  std::uint64_t samples = 0;
  bool repeats = false;
};

}  // namespace fastlock::explorer
