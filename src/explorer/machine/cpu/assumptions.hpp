// Checks that this machine's Unicorn does what the memory model relies on. Its versions differ in that without a sign.
#pragma once

#include "explorer/isa/isa.hpp"

namespace fastlock::explorer {

struct Assumption {
  std::string_view claim;
  Architecture architecture;
  std::string_view source;
  std::string_view announced;  // The accesses that the Cpu tells of, and any fault.
};

// Throws Error if one of those for this architecture does not hold.
void check_assumptions(const Isa& isa, std::span<const Assumption> assumptions);

// Checks the explorer's own, once in a process, and returns `isa`.
const Isa& with_checked_emulator(const Isa& isa);

}  // namespace fastlock::explorer
