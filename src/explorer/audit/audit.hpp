// Weakens each site of a program in turn, and searches for a schedule that then fails.
#pragma once

#include <functional>
#include <optional>

#include "explorer/audit/sites.hpp"
#include "explorer/core/outcome.hpp"

namespace fastlock::explorer {

// One way to run the program.
struct Trial {
  std::string scenario;  // As a comment in the source names it.
  std::string name;      // For the table.
  Launch launch;
  std::uint64_t schedules = 0;  // With nothing weakened.
};

struct AuditOptions {
  std::uint64_t schedules = 10'000;  // For each site, over all the trials.
  std::uint64_t seed = 1;
  unsigned jobs = 1;
  std::function<void(const std::string&)> progress{};
};

struct SiteResult {
  bool executed = false;
  bool in_schedule = false;                // And not only before the first thread started.
  std::optional<std::size_t> caught_by{};  // A trial.
  Verdict failure = Verdict::passed;
};

// A trial that does not pass although nothing is weakened.
struct BrokenTrial {
  std::size_t trial;
  Ending ending;
};

// One result for each site, whatever the number of jobs. Throws BrokenTrial.
std::vector<SiteResult> audit(const BarrierSites& sites, const std::vector<Trial>& trials, const AuditOptions& options);

}  // namespace fastlock::explorer
