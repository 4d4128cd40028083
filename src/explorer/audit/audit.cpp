// Weakens each site of a program in turn, and searches for a schedule that then fails.
#include "explorer/audit/audit.hpp"

#include <algorithm>
#include <mutex>

#include "base/text.hpp"
#include "explorer/audit/exhaustive_audit.hpp"
#include "explorer/audit/weakened_machine.hpp"
#include "explorer/search/worker_pool.hpp"

namespace fastlock::explorer {
namespace {

// A machine takes long to start, so a round takes the trials in turn, and gives each its share of every open site.
struct Round {
  bool named_only;   // Only the scenarios that the site's comment names, if it names any.
  unsigned percent;  // Of the site's budget.
};
constexpr Round rounds[] = {{true, 10}, {true, 40}, {false, 50}};

class Audit {
 public:
  Audit(BarrierSites& sites, const std::vector<Trial>& trials, const AuditOptions& options)
      : sites_(sites), trials_(trials), options_(options), surveys_(trials.size()) {}

  std::vector<SiteResult> run() {
    survey_trials();
    results_.resize(sites_.all.size());
    for (const Survey& survey : surveys_) {
      for (std::size_t site = 0; site < results_.size(); ++site) {
        results_[site].executed |= survey.reach[site] != Survey::Reach::not_at_all;
        results_[site].in_schedule |= survey.reach[site] == Survey::Reach::in_schedule;
      }
    }
    for (std::size_t round = 0; round < std::size(rounds); ++round) run_round(round);
    if (options_.exhaustive) exhaust_survivors(sites_, trials_, surveys_, options_, results_);
    return results_;
  }

 private:
  struct Share {
    std::size_t site;
    std::uint64_t schedules;
  };

  void survey_trials() {
    std::vector<GeneratedBarriers> generated(trials_.size());
    std::vector<std::string> names(trials_.size());
    for_each_trial(1, "nothing weakened", [&](std::size_t trial, std::size_t) {
      WeakenedMachine machine(trials_[trial].launch, sites_, trials_[trial].snapshot);
      surveys_[trial] = machine.survey(trials_[trial].schedules, options_.seed);
      generated[trial] = machine.generated_barriers();
      names[trial] = trials_[trial].name;
    });
    add_generated_sites(generated, names, sites_);
    for (Survey& survey : surveys_) survey.reach.resize(sites_.all.size(), Survey::Reach::not_at_all);
    for (std::size_t site = 0; site < sites_.all.size(); ++site) {
      for (const std::size_t trial : sites_.all[site].generated.trials)
        surveys_[trial].reach[site] = Survey::Reach::in_schedule;
    }
  }

  std::vector<std::size_t> candidates(std::size_t site, bool named_only) const {
    std::vector<std::size_t> all;
    std::vector<std::size_t> named;
    for (std::size_t trial = 0; trial < trials_.size(); ++trial) {
      if (surveys_[trial].reach[site] != Survey::Reach::in_schedule) continue;
      all.push_back(trial);
      if (std::ranges::count(sites_.all[site].note.scenarios, trials_[trial].scenario) != 0) named.push_back(trial);
    }
    return named_only && !named.empty() ? named : all;
  }

  void run_round(std::size_t round) {
    std::vector<std::vector<Share>> shares(trials_.size());
    for (std::size_t site = 0; site < results_.size(); ++site) {
      if (sites_.all[site].ordering == Ordering::none || results_[site].caught_by) continue;
      const auto trials = candidates(site, rounds[round].named_only);
      const std::uint64_t budget = options_.schedules / 100 * rounds[round].percent + 1;
      for (const std::size_t trial : trials) shares[trial].push_back({site, (budget - 1) / trials.size() + 1});
    }
    const std::size_t parts = (options_.jobs - 1) / trials_.size() + 1;
    for_each_trial(
        parts, concat("round ", round + 1, " of ", std::size(rounds)), [&](std::size_t trial, std::size_t part) {
          std::optional<WeakenedMachine> machine;
          for (std::size_t index = part; index < shares[trial].size(); index += parts) {
            const auto [site, schedules] = shares[trial][index];
            if (is_caught_before(site, trial)) continue;
            if (!machine) machine.emplace(trials_[trial].launch, sites_, trials_[trial].snapshot);
            const auto failure = machine->search_without(site, surveys_[trial], schedules, mix(options_.seed) + round);
            if (failure) note_catch(site, trial, *failure);
          }
        });
  }

  bool is_caught_before(std::size_t site, std::size_t trial) {
    const std::lock_guard held(mutex_);
    return results_[site].caught_by.value_or(trial) < trial;
  }

  // The earliest trial counts, whichever job finishes first.
  void note_catch(std::size_t site, std::size_t trial, Verdict failure) {
    const std::lock_guard held(mutex_);
    if (results_[site].caught_by.value_or(trial) < trial) return;
    results_[site].caught_by = trial;
    results_[site].failure = failure;
  }

  void for_each_trial(std::size_t parts, const std::string& stage,
                      const std::function<void(std::size_t trial, std::size_t part)>& work) {
    const std::size_t count = trials_.size() * parts;
    share_work(count, options_.jobs, [&](unsigned job, std::uint64_t item) {
      if (job == 0 && options_.progress) options_.progress(concat(stage, ", ", item * 100 / count, "%"));
      try {
        work(item / parts, item % parts);
      } catch (const UnweakenedEnding& unweakened) {
        throw BrokenTrial{item / parts, unweakened.ending};
      }
      return true;
    });
  }

  BarrierSites& sites_;
  const std::vector<Trial>& trials_;
  const AuditOptions& options_;
  std::vector<Survey> surveys_;
  std::mutex mutex_;
  std::vector<SiteResult> results_;
};

}  // namespace

bool runs_generated_barriers(const std::vector<Trial>& trials, std::uint64_t seed) {
  constexpr std::uint64_t few = 100;
  BarrierSites none;
  none.looks_at_generated_code = true;
  return std::ranges::any_of(trials, [&](const Trial& trial) {
    WeakenedMachine machine(trial.launch, none, trial.snapshot);
    try {
      machine.survey(std::min(few, trial.schedules), seed);
    } catch (const UnweakenedEnding&) {  // NOLINT(bugprone-empty-catch): an audit meets it again, and reports it.
    }
    const GeneratedBarriers found = machine.generated_barriers();
    return !found.early.empty() || !found.late.empty();
  });
}

std::vector<SiteResult> audit(BarrierSites& sites, const std::vector<Trial>& trials, const AuditOptions& options) {
  return Audit(sites, trials, options).run();
}

}  // namespace fastlock::explorer
