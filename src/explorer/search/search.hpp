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
  std::function<void(const Outcome&, double seconds)> first_ended{};  // The time leaves start-up out.
  std::function<void(std::uint64_t schedule)> first_failed{};         // Only if the search goes on after it.
  std::uint64_t most_steps = UINT64_MAX;  // No schedule counts once they have run so many instructions in all.
  Machine* started = nullptr;             // A machine with this launch that has run its start-up, for the first job.
};

struct Snapshot;

// A schedule that did not pass, with what it takes to run it again.
struct Finding {
  Outcome outcome;
  std::vector<Address> contended;
  std::uint64_t schedule = 0;  // Counts from 1.
  std::shared_ptr<const Snapshot> snapshot{};
};

struct SearchResult {
  std::uint64_t schedules = 0;
  std::uint64_t steps = 0;
  std::map<Verdict, std::uint64_t> counts;
  bool started_threads = false;  // These four are as in an Outcome, for any of them.
  bool had_threads = false;
  bool had_choices = false;
  bool came_after_threads = false;
  bool missed_mark = false;          // The program passed without reaching the place where schedules were to begin.
  bool gave_up = false;              // Too many schedules reached a limit.
  std::uint64_t runaway_steps = 0;   // Of one that the time cut off, if it had run far longer than any other.
  std::optional<Finding> finding;    // The first of the most severe kind: unsupported, then a failure, then a limit.
  std::optional<Finding> displaced;  // The finding until an unsupported one took its place.
  Reports reports;
  std::vector<Address> contended;  // Every cell that the search learnt to be contended, in order.

  std::uint64_t failures() const;
  bool add(const SearchResult& later);  // Whether its finding is now the finding.
};

constexpr bool ends_search(Verdict verdict, bool keep_going) {
  return verdict == Verdict::unsupported || (is_failure(verdict) && !keep_going);
}

// Unless time runs out, the result does not depend on the number of jobs.
SearchResult search(const Launch& launch, const SearchOptions& options);

}  // namespace fastlock::explorer
