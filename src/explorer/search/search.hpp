// Runs many random schedules of one launch, on several cores.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "explorer/program/program.hpp"
#include "explorer/search/schedule_loop.hpp"

namespace fastlock::explorer {

struct SearchOptions {
  Budget budget{};
  std::uint64_t seed = 1;
  unsigned jobs = 1;
  bool keep_going = false;
  // Called as each schedule ends, with the counts before it. The calls come from any job, one at a time.
  std::function<void(std::uint64_t schedules, std::uint64_t failures)> progress{};
  std::uint64_t patience = 1;  // While an expected outcome is unseen, the budget has this many times the schedules.
};

// A schedule that did not pass, with what it takes to run it again.
struct Finding {
  Outcome outcome;
  std::vector<Address> contended;
  std::uint64_t schedule = 0;  // Counts from 1.
};

struct SearchResult {
  std::uint64_t schedules = 0;
  std::uint64_t steps = 0;
  std::map<Verdict, std::uint64_t> counts;
  bool started_threads = false;
  std::optional<Finding> finding;    // The first of the most severe kind: unsupported, then a failure, then a limit.
  std::optional<Finding> displaced;  // The finding until an unsupported one took its place.
  Reports reports;

  std::uint64_t failures() const;
  bool add(const SearchResult& later);  // Whether its finding is now the finding.
};

constexpr bool ends_search(Verdict verdict, bool keep_going) {
  return verdict == Verdict::unsupported || (verdict != Verdict::passed && !keep_going);
}

// Unless time runs out, the result does not depend on the number of jobs.
SearchResult search(const Launch& launch, const SearchOptions& options);

}  // namespace fastlock::explorer
