// Runs a selection of tests from start to verdict.
#pragma once

#include <functional>
#include <string>

#include "base/cores.hpp"
#include "runner/matrix/selection.hpp"
#include "runner/results/results.hpp"
#include "runner/run/plan.hpp"

namespace fastlock::runner {

struct RunOptions : Invocation {
  std::string out;          // Empty if nothing is to be saved.
  bool only_lists = false;  // Print the names of the tests, and run none.
  bool fails_fast = false;
  int cores = usable_cores();
  bool print_every_output = false;
  // CTest gets this many attempts at a time. Its start-up time grows with their square.
  std::size_t batch_size = 2000;
  // May change a test just before its batch starts. It is told how many attempts remain, counting the whole batch.
  std::function<void(Test&, std::size_t remaining)> prepare = [](Test&, std::size_t) {};
};

// Shows progress, then prints the report. If a signal stops the run, reports what it has and throws Stopped.
ExitStatus run_tests(const Tree& tree, Selection selection, const RunOptions& options);

// The same for every test of these targets, or else of the configured ones, but it builds each target when its turn
// comes, and shows each row when it is complete.
ExitStatus build_and_run_tests(const Tree& tree, const Strings& targets, const RunOptions& options);

}  // namespace fastlock::runner
