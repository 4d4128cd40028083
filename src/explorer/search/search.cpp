// Runs many random schedules of one launch, on several cores.
#include "explorer/search/search.hpp"

#include <algorithm>

#include "base/stop_request.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/search/sampler.hpp"

namespace fastlock::explorer {
namespace {

int severity(Verdict verdict) {
  if (verdict == Verdict::unsupported) return 2;
  return is_failure(verdict) ? 1 : 0;
}

bool displaces(const Outcome& outcome, const std::optional<Finding>& finding) {
  return !finding || severity(outcome.ending.verdict) > severity(finding->outcome.ending.verdict);
}

// With no time limit, a search could spend hours on schedules that show nothing. Each that reaches a limit counts as
// all the instructions that it might have run.
bool should_give_up(const SearchResult& result, const Launch& launch) {
  const std::uint64_t at_limit = result.counts.contains(Verdict::limit) ? result.counts.at(Verdict::limit) : 0;
  return at_limit * launch.step_limit >= (at_limit == result.schedules ? 5 : 40) * limits::steps;
}

void count_schedule(SearchResult& result, const Outcome& outcome) {
  ++result.schedules;
  ++result.counts[outcome.ending.verdict];
  result.steps += outcome.steps;
  result.had_threads = result.had_threads || outcome.had_threads;
  result.had_choices = result.had_choices || outcome.had_choices;
  result.came_after_threads = result.came_after_threads || outcome.came_after_threads;
  result.missed_mark = outcome.awaited_mark && !outcome.started_threads && outcome.ending.verdict == Verdict::passed;
  result.reports.add(outcome.reports);
}

void tell_progress(const SearchOptions& options, const SearchResult& before, const Outcome& outcome, double seconds) {
  if (options.progress) options.progress(before.schedules, before.failures());
  if (options.first_ended && before.schedules == 0) options.first_ended(outcome, seconds);
}

void keep_finding(const SearchOptions& options, SearchResult& result, Finding finding) {
  const Verdict verdict = finding.outcome.ending.verdict;
  if (verdict == Verdict::unsupported) result.displaced = result.finding;
  if (!displaces(finding.outcome, result.finding)) return;
  if (options.first_failed && options.keep_going && is_failure(verdict)) options.first_failed(finding.schedule);
  result.finding = std::move(finding);
}

bool goes_on(const SearchOptions& options, const Launch& launch, SearchResult& result, const Outcome& latest) {
  if (result.schedules >= options.budget.schedules && (result.finding || result.reports.unseen().empty())) return false;
  if (result.steps >= options.most_steps) return false;
  const Verdict verdict = latest.ending.verdict;
  result.gave_up =
      verdict == Verdict::limit && latest.had_choices && !options.budget.seconds && should_give_up(result, launch);
  return result.had_choices && !result.gave_up && !ends_search(verdict, options.keep_going);
}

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
  had_threads = had_threads || later.had_threads;
  had_choices = had_choices || later.had_choices;
  runaway_steps = std::max(runaway_steps, later.runaway_steps);
  came_after_threads = came_after_threads || later.came_after_threads;
  gave_up = gave_up || later.gave_up;
  for (const auto& [verdict, count] : later.counts) counts[verdict] += count;
  const bool more_severe = later.finding && displaces(later.finding->outcome, finding);
  if (more_severe) finding = later.finding;
  return more_severe;
}

SearchResult search(const Launch& launch, const SearchOptions& options) {
  const Clock::time_point start = Clock::now();
  const auto elapsed = [&] { return Seconds(Clock::now() - start).count(); };
  std::shared_ptr<const Snapshot> snapshot;
  std::deque<std::optional<Machine>> own(options.jobs);
  std::vector<Machine*> machines(options.jobs);
  const auto machine_of = [&](unsigned job) -> Machine& {
    if (machines[job]) return *machines[job];
    machines[job] = job == 0 && options.started ? options.started : &own[job].emplace(launch, snapshot);
    if (options.budget.heeds_stop) machines[job]->heed_stop_request();
    if (const std::optional<double> seconds = options.budget.hard_seconds)
      machines[job]->set_deadline(start + std::chrono::duration_cast<Clock::duration>(Seconds(*seconds)));
    return *machines[job];
  };
  if (!options.started) machine_of(0).start_up();
  snapshot = machine_of(0).snapshot();
  const double start_up_seconds = elapsed();

  Sampler strategy(options.seed, Sampler::Batches::growing);
  SearchResult result;
  std::uint64_t longest = 0;
  std::uint64_t number = 0;  // Unlike result.schedules, it counts those that were cut off.
  Budget most = options.budget;
  most.schedules = std::min(most.schedules, UINT64_MAX / options.patience) * options.patience;
  if (most.seconds) *most.seconds -= start_up_seconds;
  run_schedules(options.jobs, machine_of, strategy, most, [&](const Outcome& outcome) {
    ++number;
    // Another job may have found a failure in a later schedule, while this one ran on.
    if (outcome.ending.out_of_time && most.heeds_stop && stop_request() != 0) return true;
    tell_progress(options, result, outcome, elapsed() - start_up_seconds);
    result.started_threads = outcome.started_threads;
    if (outcome.ending.out_of_time) {
      if (outcome.steps > 4 * longest) result.runaway_steps = outcome.steps;
      return false;
    }
    longest = std::max(longest, outcome.steps);
    count_schedule(result, outcome);
    if (outcome.ending.verdict != Verdict::passed)
      keep_finding(options, result, {outcome, strategy.contended(), number, snapshot});
    return goes_on(options, launch, result, outcome);
  });
  result.contended = strategy.learnt().contended;
  return result;
}

}  // namespace fastlock::explorer
