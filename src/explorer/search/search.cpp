// Runs many random schedules of one launch, on several cores.
//
// Schedules run in batches of fixed sizes. Each knows only what earlier batches learnt, so it does not matter which job
// runs it, or when.
#include "explorer/search/search.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "base/clock.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/search/random_policy.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::uint64_t largest_batch = 1024;

int severity(Verdict verdict) {
  if (verdict == Verdict::unsupported) return 2;
  return is_failure(verdict) ? 1 : 0;
}

// What one schedule leaves for the batch to sum up. Only a job's best finding is kept whole.
struct Summary {
  bool ran = false;
  bool started_threads = false;
  Verdict verdict = Verdict::passed;
  std::uint64_t steps = 0;
  std::uint32_t points = 0;
  std::vector<Address> learnt;
};

struct Job {
  std::unique_ptr<Machine> machine;
  std::size_t known_cells = 0;
  std::vector<Finding> findings;  // Each more_severe than the one before.
  std::exception_ptr error;
};

class Search {
 public:
  Search(const Launch& launch, const SearchOptions& options)
      : launch_(launch), options_(options), jobs_(options.jobs) {}

  SearchResult run() {
    while (result_.schedules < options_.budget.schedules) {
      const std::uint64_t size = std::clamp<std::uint64_t>(result_.schedules / 2, 1, largest_batch);
      run_batch(std::min(size, options_.budget.schedules - result_.schedules));
      if (!sum_up_batch() || !result_.started_threads || out_of_time()) break;
    }
    return result_;
  }

 private:
  bool out_of_time() const {
    return options_.budget.seconds &&
           std::chrono::duration<double>(Clock::now() - start_).count() >= *options_.budget.seconds;
  }

  void run_batch(std::uint64_t size) {
    batch_.assign(size, {});
    next_ = 0;
    stop_ = false;
    {
      std::vector<std::jthread> others;
      for (std::size_t i = 1; i < std::min<std::uint64_t>(jobs_.size(), size); ++i)
        others.emplace_back([this, i] { work(jobs_[i]); });
      work(jobs_[0]);
    }
    for (const Job& job : jobs_) {
      if (job.error) std::rethrow_exception(job.error);
    }
  }

  // Schedules are taken in order and always finished, so all those before one that ends the search have run.
  void work(Job& job) noexcept {
    try {
      if (!job.machine) job.machine = std::make_unique<Machine>(launch_);
      if (job.known_cells != contended_.size()) job.machine->set_contended(contended_);
      job.known_cells = contended_.size();
      while (!stop_) {
        const std::uint64_t index = next_++;
        if (index >= batch_.size()) break;
        run_schedule(job, index);
        if (out_of_time()) stop_ = true;
        if (&job == jobs_.data() && options_.progress) options_.progress(result_.schedules + index, result_.failures());
      }
    } catch (...) {
      job.error = std::current_exception();
      stop_ = true;
    }
  }

  void run_schedule(Job& job, std::uint64_t index) {
    const std::uint64_t number = result_.schedules + index + 1;
    RandomPolicy policy(mix(mix(options_.seed) + number), expected_points_, true);
    Outcome outcome = job.machine->run(policy);
    const Verdict verdict = outcome.ending.verdict;
    batch_[index] = {true, outcome.started_threads, verdict, outcome.steps, outcome.points, std::move(outcome.learnt)};
    if (ends_search(verdict, options_.keep_going)) stop_ = true;
    if (verdict != Verdict::passed &&
        (job.findings.empty() || severity(verdict) > severity(job.findings.back().outcome.ending.verdict))) {
      job.findings.push_back({std::move(outcome), contended_, number});
    }
  }

  // Whether the search goes on.
  bool sum_up_batch() {
    std::uint64_t points = 0;
    for (const Summary& summary : batch_) {
      if (!summary.ran) return false;
      ++result_.schedules;
      ++result_.counts[summary.verdict];
      result_.steps += summary.steps;
      result_.started_threads = summary.started_threads;
      if (summary.verdict != Verdict::passed) keep_finding(summary.verdict);
      if (ends_search(summary.verdict, options_.keep_going)) return false;
      points += summary.points;
      contended_.insert(contended_.end(), summary.learnt.begin(), summary.learnt.end());
    }
    expected_points_ = static_cast<std::uint32_t>(points / batch_.size() + 1);
    std::ranges::sort(contended_);
    contended_.erase(std::ranges::unique(contended_).begin(), contended_.end());
    return true;
  }

  void keep_finding(Verdict verdict) {
    if (result_.finding && severity(result_.finding->outcome.ending.verdict) >= severity(verdict)) return;
    for (const Job& job : jobs_) {
      for (const Finding& finding : job.findings) {
        if (finding.schedule == result_.schedules) result_.finding = finding;
      }
    }
  }

  const Launch& launch_;
  const SearchOptions& options_;
  Clock::time_point start_ = Clock::now();
  std::vector<Job> jobs_;
  SearchResult result_;

  std::vector<Address> contended_;
  std::uint32_t expected_points_ = 1;

  std::vector<Summary> batch_;
  std::atomic<std::uint64_t> next_ = 0;
  std::atomic<bool> stop_ = false;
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
  started_threads = started_threads || later.started_threads;
  for (const auto& [verdict, count] : later.counts) counts[verdict] += count;
  const bool more_severe = later.finding && (!finding || severity(later.finding->outcome.ending.verdict) >
                                                             severity(finding->outcome.ending.verdict));
  if (more_severe) finding = later.finding;
  return more_severe;
}

SearchResult search(const Launch& launch, const SearchOptions& options) { return Search(launch, options).run(); }

}  // namespace fastlock::explorer
