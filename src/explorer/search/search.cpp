// Runs many random schedules of one launch, on several cores.
#include "explorer/search/search.hpp"

#include <algorithm>
#include <set>

#include "explorer/machine/machine.hpp"

namespace fastlock::explorer {
namespace {

int severity(Verdict verdict) {
  if (verdict == Verdict::unsupported) return 2;
  return is_failure(verdict) ? 1 : 0;
}

bool displaces(const Outcome& outcome, const std::optional<Finding>& finding) {
  return !finding || severity(outcome.ending.verdict) > severity(finding->outcome.ending.verdict);
}

// The batches start small, so that it learns early, and grow, so that the jobs seldom wait for each other.
class GrowingBatches final : public RandomStrategy {
 public:
  explicit GrowingBatches(std::uint64_t seed) : RandomStrategy(mix(seed)) {}

  std::uint64_t start_batch(std::uint64_t done) override {
    constexpr std::uint64_t largest_batch = 1024;
    known_ = {{contended_.begin(), contended_.end()}, static_cast<std::uint32_t>(points_ / size_ + 1)};
    points_ = 0;
    size_ = std::clamp<std::uint64_t>(done / 2, 1, largest_batch);
    return size_;
  }

  void learn(const Outcome& outcome) override {
    points_ += outcome.points;
    contended_.insert(outcome.learnt.begin(), outcome.learnt.end());
  }

 private:
  std::set<Address> contended_;
  std::uint64_t size_ = 1;    // Of this batch.
  std::uint64_t points_ = 0;  // In all of its schedules.
};

}  // namespace

std::uint64_t SearchResult::failures() const {
  std::uint64_t total = 0;
  for (const auto& [verdict, count] : counts) total += is_failure(verdict) ? count : 0;
  return total;
}

bool SearchResult::add(const SearchResult& later) {
  schedules += later.schedules;
  steps += later.steps;
  reports.add(later.reports);
  started_threads = started_threads || later.started_threads;
  for (const auto& [verdict, count] : later.counts) counts[verdict] += count;
  const bool more_severe = later.finding && displaces(later.finding->outcome, finding);
  if (more_severe) finding = later.finding;
  return more_severe;
}

SearchResult search(const Launch& launch, const SearchOptions& options) {
  std::vector<std::unique_ptr<Machine>> machines(options.jobs);
  const auto machine_of = [&](unsigned job) -> Machine& {
    if (!machines[job]) machines[job] = std::make_unique<Machine>(launch);
    return *machines[job];
  };
  GrowingBatches strategy(options.seed);
  SearchResult result;
  Budget most = options.budget;
  most.schedules = std::min(most.schedules, UINT64_MAX / options.patience) * options.patience;
  run_schedules(options.jobs, machine_of, strategy, most, [&](const Outcome& outcome) {
    if (options.progress) options.progress(result.schedules, result.failures());
    const Verdict verdict = outcome.ending.verdict;
    ++result.schedules;
    ++result.counts[verdict];
    result.steps += outcome.steps;
    result.started_threads = outcome.started_threads;
    result.reports.add(outcome.reports);
    if (verdict == Verdict::unsupported) result.displaced = result.finding;
    if (verdict != Verdict::passed && displaces(outcome, result.finding))
      result.finding = {outcome, strategy.contended(), result.schedules};
    if (result.schedules >= options.budget.schedules && (result.finding || result.reports.unseen().empty()))
      return false;
    return outcome.started_threads && !ends_search(verdict, options.keep_going);
  });
  return result;
}

}  // namespace fastlock::explorer
