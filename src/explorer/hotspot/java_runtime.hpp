// Follows each thread of a HotSpot VM through its Java methods, whether they are interpreted or compiled.
#pragma once

#include "explorer/machine/machine.hpp"

namespace fastlock::explorer::hotspot {

// The harness's own classes are in this package. Those that it makes for a test have this in their names.
constexpr std::string_view harness_package = "fastlock/harness/";
constexpr std::string_view stub_infix = "$fastlock$";

constexpr std::array<std::string_view, 3> tier_names{"interpreter", "C1", "C2"};
constexpr std::size_t tier_of_level(int level) { return level == 4 ? 2 : static_cast<std::size_t>(level != 0); }

// For the log of this machine, which must outlive it.
std::unique_ptr<Runtime> java_runtime(Machine& machine, const Isa& isa);

}  // namespace fastlock::explorer::hotspot
