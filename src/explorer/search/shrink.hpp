// Makes a failing schedule as plain as it can be, and finds out whether it needs weak memory.
#pragma once

#include "explorer/search/search.hpp"

namespace fastlock::explorer {

struct Shrunk {
  Outcome outcome;                      // The same kind of failure, from the same contended cells.
  std::uint64_t ordered_schedules = 0;  // If it still reorders: how many schedules without reordering did not show it.
};

// The effort is bounded in instructions, not in time, so the result is the same on every host.
Shrunk shrink(const Launch& launch, const Finding& finding);

}  // namespace fastlock::explorer
