// Puts together the failures that the explorer traced to the same lines.
#include "runner/results/failure_groups.hpp"

namespace fastlock::runner {

std::vector<FailureGroup> failure_groups(const Results& results) {
  std::vector<FailureGroup> groups;
  for (const auto& test : results.tests) {
    if (!test.is_failure()) continue;
    const auto ground = test.explanation ? test.explanation->common_ground() : "";
    const auto group = std::ranges::find_if(groups, [&](const FailureGroup& known) {
      return !ground.empty() && known.common_ground == ground && known.first->verdict == test.verdict;
    });
    if (group == groups.end()) {
      groups.push_back({&test, {}, ground});
    } else {
      group->others.push_back(&test);
    }
  }
  return groups;
}

}  // namespace fastlock::runner
