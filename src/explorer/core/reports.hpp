// The outcomes that a program expects a search to reach, those that it has reached, and what it was refused.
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
  std::set<std::string> refused;              // Files and sockets that the program asked for, and may not have.
  bool ended_at_mark = false;

  void add(const Reports& more) {
    ended_at_mark = ended_at_mark || more.ended_at_mark;
    expected.insert(more.expected.begin(), more.expected.end());
    refused.insert(more.refused.begin(), more.refused.end());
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
