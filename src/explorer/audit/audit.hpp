// Weakens each site of a program in turn, and searches for a schedule that then fails.
#pragma once

#include <functional>
#include <optional>

#include "explorer/audit/sites.hpp"
#include "explorer/core/outcome.hpp"
#include "explorer/search/exhaustive/exhaustive.hpp"

namespace fastlock::explorer {

// One way to run the program.
struct Trial {
  std::string scenario;  // As a comment in the source names it.
  std::string name;      // For the table.
  Launch launch;
  std::uint64_t schedules = 0;                 // With nothing weakened.
  bool is_too_large = false;                   // For an exhaustive search.
  std::shared_ptr<const Snapshot> snapshot{};  // Spares each machine the start-up, whose sites then go unseen.
};

struct AuditOptions {
  std::uint64_t schedules = 10'000;  // For each site, over all the trials.
  std::uint64_t seed = 1;
  unsigned jobs = 1;
  std::function<void(const std::string&)> progress{};
  std::optional<ExhaustiveOptions> exhaustive{};  // For the sites that no sample catches. The deadline is left open.
  Seconds time_to_exhaust{};                      // For one site in one trial.
};

// An exhaustive search with a site weakened, in which no schedule failed.
struct SiteSearch {
  std::size_t trial = 0;
  std::optional<Bounds> finished{};  // Those that were asked for, if any were.
  std::string obstacle{};            // Why it has none.
  Assumptions assumptions{};
};

struct SiteResult {
  bool executed = false;
  bool in_schedule = false;                // And not only before the first thread started.
  std::optional<std::size_t> caught_by{};  // A trial.
  Verdict failure = Verdict::passed;
  bool was_missed_by_samples = false;  // It was caught all the same.
  std::vector<SiteSearch> searches{};  // In the order of the trials. They mean nothing once it is caught.
};

// A trial that does not pass although nothing is weakened.
struct BrokenTrial {
  std::size_t trial;
  Ending ending;
  bool in_exhaustive_search = false;
};

// Whether a few schedules of any trial run a barrier in generated code. It is much quicker than an audit.
bool runs_generated_barriers(const std::vector<Trial>& trials, std::uint64_t seed);

// One result for each site, whatever the number of jobs. It may add sites in generated code. Throws BrokenTrial.
std::vector<SiteResult> audit(BarrierSites& sites, const std::vector<Trial>& trials, const AuditOptions& options);

}  // namespace fastlock::explorer
