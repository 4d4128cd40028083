// The outcomes that a program expects a search to reach, and those that it has reached.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace fastlock::explorer {

// Of one schedule, or the sum of several.
struct Reports {
  std::set<std::string> expected;
  std::map<std::string, std::uint64_t> seen;  // In how many schedules.

  void add(const Reports& more) {
    expected.insert(more.expected.begin(), more.expected.end());
    for (const auto& [outcome, schedules] : more.seen) seen[outcome] += schedules;
  }

  std::vector<std::string> unseen() const {
    std::vector<std::string> outcomes;
    for (const std::string& outcome : expected) {
      if (!seen.contains(outcome)) outcomes.push_back(outcome);
    }
    return outcomes;
  }
};

}  // namespace fastlock::explorer
