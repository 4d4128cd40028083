// Searches every schedule without each barrier that no sample has shown to be needed.
#include "explorer/audit/exhaustive_audit.hpp"

#include <mutex>

#include "base/text.hpp"
#include "explorer/search/worker_pool.hpp"

namespace fastlock::explorer {
namespace {

// What a machine watches costs time, and what it remembers of calls tells more states apart.
BarrierSites site_alone(const BarrierSites& sites, std::size_t site) {
  BarrierSites alone;
  alone.all = {sites.all[site]};
  alone.looks_at_generated_code = sites.all[site].is_generated();
  const auto keep = [&](Address pc) { alone.instructions.emplace(pc, sites.instructions.at(pc)); };
  for (const Copy& copy : sites.all[site].copies) {
    keep(copy.pc);
    if (copy.call == 0) continue;
    keep(copy.call);
    alone.entries = sites.entries;
  }
  for (const Address entry : alone.entries) keep(entry);
  return alone;
}

std::string obstacle_of(const ExhaustiveResult& result) {
  if (result.finding) return "a schedule could not go on: " + result.finding->outcome.ending.what;
  return result.why_unfinished();
}

class ExhaustiveAudit {
 public:
  ExhaustiveAudit(const BarrierSites& sites, const std::vector<Trial>& trials, const std::vector<Survey>& surveys,
                  const AuditOptions& options, std::vector<SiteResult>& results)
      : sites_(sites), trials_(trials), surveys_(surveys), options_(options), results_(results) {}

  void run() {
    std::vector<std::pair<std::size_t, std::size_t>> searches;
    for (std::size_t site = 0; site < results_.size(); ++site) {
      if (sites_.all[site].ordering == Ordering::none || results_[site].caught_by) continue;
      for (const std::size_t trial : trials_for(site)) searches.emplace_back(site, trial);
    }
    share_work(searches.size(), options_.jobs, [&](unsigned job, std::uint64_t item) {
      if (job == 0 && options_.progress)
        options_.progress(concat("exhaustive search ", item + 1, " of ", searches.size()));
      const auto [site, trial] = searches[item];
      try {
        if (!is_caught_before(site, trial)) search(site, trial);
      } catch (const UnweakenedEnding& unweakened) {
        throw BrokenTrial{trial, unweakened.ending, true};
      }
      return true;
    });
    for (SiteResult& result : results_) std::ranges::sort(result.searches, {}, &SiteSearch::trial);
  }

 private:
  // Those whose samples reached the site. If none did, a rare schedule of any may, unless another trial generated it.
  std::vector<std::size_t> trials_for(std::size_t site) const {
    std::vector<std::size_t> all;
    std::vector<std::size_t> reaching;
    for (std::size_t trial = 0; trial < trials_.size(); ++trial) {
      if (trials_[trial].is_too_large) continue;
      all.push_back(trial);
      if (surveys_[trial].reach[site] == Survey::Reach::in_schedule) reaching.push_back(trial);
    }
    return reaching.empty() && !sites_.all[site].is_generated() ? all : reaching;
  }

  bool is_caught_before(std::size_t site, std::size_t trial) {
    const std::lock_guard held(mutex_);
    return results_[site].caught_by.value_or(trial) < trial;
  }

  ExhaustiveOptions starting_now(std::size_t trial) const {
    ExhaustiveOptions options = options_.exhaustive.value_or(ExhaustiveOptions{});
    options.step_limit = surveys_[trial].step_limit();
    options.deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(options_.time_to_exhaust);
    return options;
  }

  // The survey was only a sample too, so the program may fail within these bounds with its barriers in place.
  void look_for_own_failure(const BarrierSites& alone, std::size_t trial, std::optional<Bounds> bounds) const {
    ExhaustiveOptions options = starting_now(trial);
    options.bounds = bounds;
    std::make_unique<WeakenedMachine>(trials_[trial].launch, alone)->exhaust_without(std::nullopt, options);
  }

  void search(std::size_t site, std::size_t trial) {
    const BarrierSites alone = site_alone(sites_, site);
    const auto machine = std::make_unique<WeakenedMachine>(trials_[trial].launch, alone);
    const ExhaustiveOptions options = starting_now(trial);
    const ExhaustiveResult found = machine->exhaust_without(0, options);
    const Verdict verdict = found.finding ? found.finding->outcome.ending.verdict : Verdict::passed;
    if (is_failure(verdict)) look_for_own_failure(alone, trial, found.unfinished);

    const std::lock_guard held(mutex_);
    SiteResult& result = results_[site];
    result.executed |= machine->reach(0) != Survey::Reach::not_at_all;
    result.in_schedule |= machine->reach(0) == Survey::Reach::in_schedule;
    if (!is_failure(verdict)) {
      // Without a reordering no barrier is missed, so such a level shows nothing.
      const bool counts = found.finished && found.finished->reorderings != 0 && !(options.bounds && found.unfinished);
      result.searches.push_back(counts ? SiteSearch{trial, found.finished, "", found.assumptions}
                                       : SiteSearch{trial, std::nullopt, obstacle_of(found)});
    } else if (trial <= result.caught_by.value_or(trial)) {
      result.caught_by = trial;
      result.failure = verdict;
      result.was_missed_by_samples = true;
    }
  }

  const BarrierSites& sites_;
  const std::vector<Trial>& trials_;
  const std::vector<Survey>& surveys_;
  const AuditOptions& options_;
  std::mutex mutex_;
  std::vector<SiteResult>& results_;
};

}  // namespace

void exhaust_survivors(const BarrierSites& sites, const std::vector<Trial>& trials, const std::vector<Survey>& surveys,
                       const AuditOptions& options, std::vector<SiteResult>& results) {
  ExhaustiveAudit(sites, trials, surveys, options, results).run();
}

}  // namespace fastlock::explorer
