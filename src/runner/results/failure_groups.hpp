// Puts together the failures that the explorer traced to the same lines.
#pragma once

#include "runner/results/results.hpp"

namespace fastlock::runner {

struct FailureGroup {
  const TestResult* first;  // The one whose trace stands for all.
  std::vector<const TestResult*> others{};
  std::string common_ground{};
};

// Each failure is in one group. One that has no explanation is alone in it.
std::vector<FailureGroup> failure_groups(const Results& results);

}  // namespace fastlock::runner
