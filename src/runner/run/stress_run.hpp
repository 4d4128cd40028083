// Shares a time budget out among stress scenarios.
#pragma once

#include "runner/run/matrix_run.hpp"

namespace fastlock::runner {

struct StressOptions {
  Strings scenarios;  // Names or globs. Empty for all.
  Seconds budget{};
  std::uint64_t seed = 0;
};

Strings list_scenarios(const Tree& tree);

// Runs the scenarios one at a time, and prints each histogram as it comes.
ExitStatus run_stress(const Tree& tree, Filter filter, const StressOptions& stress, RunOptions options);

}  // namespace fastlock::runner
