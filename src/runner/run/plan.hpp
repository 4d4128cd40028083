// The results of a run before any test has ended.
#pragma once

#include <string>

#include "runner/matrix/exhaustive_tests.hpp"
#include "runner/matrix/selection.hpp"
#include "runner/results/results.hpp"

namespace fastlock::runner {

struct Invocation {
  std::string program = "fastlock";  // How the user calls it.
  std::string command{};             // As the user typed it.
  Shard shard{};
  std::uint64_t attempts = 1;
  std::optional<std::uint64_t> seed{};       // Of the first attempt. Without one, each test has its own.
  std::optional<std::uint64_t> schedules{};  // For each test in the explorer. Likewise.
  std::string shared_settings{};             // All else in which the shards of one run must agree.
  std::optional<ExhaustiveRequest> exhaustive{};
  std::optional<Seconds> time_limit{};  // In place of each test's own.
};

// Cuts the selection down to the shard, gives its tests the time limit and the exhaustive searches that are asked for,
// and returns results with one unfinished test for each that remains.
Results plan_run(const Tree& tree, Selection& selection, const Invocation& invocation);

// In a plan that was made before a target was built, puts that target's tests in the place of the one that stood for
// them.
void plan_built_target(const Tree& tree, Selection built, const Invocation& invocation, std::vector<Test>& tests,
                       Results& results);

// One that starts now, on this host, and has no tests yet.
Run new_run(const std::string& command);

}  // namespace fastlock::runner
