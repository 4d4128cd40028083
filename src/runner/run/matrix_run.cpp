// Runs a selection of tests from start to verdict.
#include "runner/run/matrix_run.hpp"

#include <iostream>

#include "runner/matrix/launcher.hpp"
#include "runner/matrix/sampling.hpp"
#include "runner/process/reaper.hpp"
#include "runner/render/phrases.hpp"
#include "runner/render/terminal_report.hpp"
#include "runner/run/ctest_driver.hpp"
#include "runner/run/evidence.hpp"
#include "runner/run/plan.hpp"
#include "runner/run/repeat_command.hpp"
#include "runner/run/results_directory.hpp"
#include "runner/run/test_counter.hpp"

namespace fastlock::runner {
namespace {

class MatrixRun {
 public:
  MatrixRun(const Tree& tree, Selection selection, const RunOptions& options)
      : tree_(tree),
        options_(options),
        results_(plan_run(tree, selection, options)),
        tests_(std::move(selection.tests)) {
    for (std::size_t index = 0; index < tests_.size(); ++index)
      results_.tests[index].repeat = repeat_command(as_attempted(index), options);
    if (options.out.empty()) return;
    directory_.emplace(options.out, results_.runs);
    evidence_.emplace(fs::absolute(options.out), results_.runs[0].id);
    save();  // An unusable --out is an error now, and not after the run.
  }

  // Attempt N is one of test N % size, so that a stopped --repeat has tried every test about equally often.
  void run() {
    const std::size_t total = tests_.size() * options_.attempts;
    TestCounter progress(total);
    for (std::size_t first = 0; first < total; first += options_.batch_size) {
      std::vector<Job> jobs;
      for (auto attempt = first; attempt < std::min(total, first + options_.batch_size); ++attempt) {
        jobs.push_back(make_job(attempt, total - first));
      }
      const auto on_end = [&](std::size_t position, Attempt attempt) {
        record((first + position) % tests_.size(), jobs[position].test, std::move(attempt), progress);
      };
      const auto on_tick = [&] {
        progress.tick();
        save_if_due();
      };
      drive_ctest(tree_, jobs, {on_end, on_tick});
      on_tick();
    }
  }

  ExitStatus finish() {
    std::cout << '\n' << terminal_report(results_, options_.out) << std::flush;
    save();
    return exit_status(results_);
  }

 private:
  // Each round of attempts has the next seed.
  Test as_attempted(std::size_t attempt) const {
    Test test = tests_[attempt % tests_.size()];
    if (const auto own = seed_of(test); own && (options_.seed || options_.attempts > 1)) {
      const auto seed = options_.seed.value_or(*own) + attempt / tests_.size();
      set_option(test, "--seed", concat(seed % (largest_seed + 1)));
    }
    if (options_.schedules) set_schedules(test, *options_.schedules);
    return test;
  }

  Job make_job(std::size_t attempt, std::size_t remaining) {
    Job job{as_attempted(attempt), {}};
    options_.prepare(job.test, remaining);
    fit_launcher(job.test, tree_);
    if (evidence_) {
      job.evidence = evidence_->request_for(job.test, tree_);
      evidence_->ask_for_replay(job.test, options_.attempts > 1);
    }
    return job;
  }

  void record(std::size_t index, const Test& test, Attempt attempt, TestCounter& progress) {
    auto& result = results_.tests[index];
    const bool failed = is_bad(attempt.verdict);
    if (options_.print_every_output) {
      progress.clear();
      std::cout << result.target << ' ' << result.mode << ' ' << printable_lines(attempt.output) << '\n' << std::flush;
    }
    const bool is_reported = result.add(std::move(attempt), options_.attempts);
    if (is_reported || !result.is_failure()) result.repeat = repeat_command(test, options_);
    keep_evidence(test, result, is_reported);
    if (failed && result.failures == 1) {
      progress.clear();
      std::cerr << printable(headline(result)) + "\n";
      unsaved_failure_ = true;
    }
    unsaved_ = true;
    progress.count(failed);
  }

  // A full disk must not cost the failure itself.
  void keep_evidence(const Test& test, TestResult& result, bool is_reported) const {
    if (!evidence_) return;
    try {
      if (!is_reported) EvidenceStore::discard_replay(test);
      if (result.is_failure()) {
        result.evidence = evidence_->files_of(test);
        std::ranges::move(evidence_->save_programs(test, tree_), std::back_inserter(result.evidence));
      }
      if (result.failures == 0 && result.attempts == options_.attempts) evidence_->discard(test);
    } catch (const std::exception& error) {
      const auto remark = concat("\nfastlock could not save the evidence: ", error.what(), '\n');
      if (result.is_failure() && !contains(result.output, remark)) result.output += remark;
    }
  }

  // Saving takes a small share of the run's time, and a larger one while there is a new failure to keep.
  void save_if_due() {
    if (!unsaved_ || Clock::now() - last_save_ <= time_to_save_ * (unsaved_failure_ ? 4 : 30)) return;
    try {
      save();
    } catch (const std::exception&) {
      last_save_ = Clock::now();  // The run goes on. If the last save fails too, finish() says so, after the table.
    }
  }

  void save() {
    if (!directory_) return;
    const auto before = Clock::now();
    results_.runs[0].seconds = Seconds(before - start_).count();
    directory_->write(results_);
    last_save_ = Clock::now();
    time_to_save_ = last_save_ - before;
    unsaved_ = unsaved_failure_ = false;
  }

  const Tree& tree_;
  const RunOptions& options_;
  Results results_;
  std::vector<Test> tests_;
  std::optional<ResultsDirectory> directory_;
  std::optional<EvidenceStore> evidence_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_save_;
  Clock::duration time_to_save_{};
  bool unsaved_ = false;
  bool unsaved_failure_ = false;
};

}  // namespace

ExitStatus run_tests(const Tree& tree, Selection selection, const RunOptions& options) {
  require_tools(tree, selection.targets);
  const Reaper reaper;  // Holds signals back between batches, and until the results are saved.
  MatrixRun run(tree, std::move(selection), options);
  try {
    run.run();
  } catch (const Stopped&) {
    run.finish();
    throw;
  }
  return run.finish();
}

}  // namespace fastlock::runner
