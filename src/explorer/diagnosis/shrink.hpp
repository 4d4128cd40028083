// Makes a failing schedule as plain as it can be, and finds out whether it needs weak memory.
#pragma once

#include "explorer/diagnosis/laboratory.hpp"

namespace fastlock::explorer {

struct Shrunk {
  Outcome outcome;  // The same failure.
  std::vector<Address> contended;
  std::uint64_t ordered_schedules = 0;  // If it still reorders: how many schedules without reordering did not show it.
  bool gave_up = false;                 // Some of its choices were never tried without.
};

// The effort is bounded in instructions, not in time, so the result is the same on every host.
Shrunk shrink(Laboratory& laboratory, const Finding& finding);
// Only drops choices, with little effort, and takes any failure for the same.
Outcome simplify(Laboratory& laboratory, const Outcome& failure);

// The instructions for a search that is to run several times as long as the one which found a failure.
std::uint64_t effort_to_outdo(const Outcome& failure, std::uint64_t found_in, std::uint64_t most);
std::size_t reorderings(const std::vector<Choice>& choices);

}  // namespace fastlock::explorer
