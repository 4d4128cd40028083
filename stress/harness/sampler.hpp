// Runs a scenario on real threads, many times or once, and counts its outcomes.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "harness/scenario.hpp"

namespace stress {

struct Tally {
  std::map<Outcome, std::uint64_t> counts;
  std::uint64_t samples = 0;
  std::uint64_t overlapped = 0;
  double seconds = 0;
  std::string complaint;  // From Sampling::after_batch.
};

struct Sampling {
  double seconds = 0;
  // A run that has yet to see enough overlaps, or a control's race, goes on for at most this much longer.
  double patience = 30;
  std::uint64_t seed = 0;
  // These run while no actor does. An eager lock blocks at once. A complaint other than "" fails the run.
  void (*before_batch)(bool eager) = [](bool) {};
  std::string (*after_batch)() = [] { return std::string(); };
};

// Stops early at an outcome that fails.
Tally sample(const Scenario& scenario, const Sampling& sampling);

// One sample with no line-up, delay, clock or signal, for the explorer to schedule.
Tally run_once(const Scenario& scenario, const Sampling& sampling);

}  // namespace stress
