// Hashes that are the same on every host and under every compiler, as std::hash need not be.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fastlock::inline base {

// SplitMix64's finaliser.
constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
  value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
  return value ^ (value >> 31);
}

// FNV-1a, in hexadecimal.
std::string digest(std::string_view text);

}  // namespace fastlock::inline base
