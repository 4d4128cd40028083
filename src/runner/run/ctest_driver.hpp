// Has CTest run a list of tests in parallel, and judges each as it ends.
#pragma once

#include <functional>
#include <vector>

#include "runner/matrix/build_tree.hpp"
#include "runner/process/hang.hpp"
#include "runner/results/results.hpp"

namespace fastlock::runner {

struct Job {
  Test test;
  HangRequest evidence;
};

struct Observer {
  // Called exactly once for each test, with its position in the list.
  std::function<void(std::size_t, Attempt)> on_end;
  // Called several times a second.
  std::function<void()> on_tick;
};

// Starts the tests in their order, on so many cores. A test may be in the list more than once. If the observer throws,
// kills the tests. If a signal stops the run, kills them and throws Stopped.
void drive_ctest(const Tree& tree, const std::vector<Job>& jobs, int cores, const Observer& observer);

}  // namespace fastlock::runner
