// Spreads the bits of a number, for identity hashes and for the side table.
#pragma once

#include <cstdint>

namespace fastlock_internal {

// One to one, and each input bit reaches every output bit. The constants are those of SplitMix64.
constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

}  // namespace fastlock_internal
