// Runs a selection of tests from start to verdict.
#include "runner/run/matrix_run.hpp"

#include <iostream>
#include <memory>

#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/launcher.hpp"
#include "runner/matrix/sampling.hpp"
#include "runner/process/reaper.hpp"
#include "runner/process/supervisor.hpp"
#include "runner/render/phrases.hpp"
#include "runner/render/terminal_report.hpp"
#include "runner/run/ctest_driver.hpp"
#include "runner/run/evidence.hpp"
#include "runner/run/hang_forecast.hpp"
#include "runner/run/plan.hpp"
#include "runner/run/repeat_command.hpp"
#include "runner/run/results_directory.hpp"
#include "runner/run/target_builds.hpp"
#include "runner/run/test_counter.hpp"

namespace fastlock::runner {
namespace {

struct FailedFast {};

class MatrixRun {
 public:
  MatrixRun(const Tree& tree, Selection selection, const RunOptions& options)
      : tree_(tree),
        options_(options),
        results_(plan_run(tree, selection, options)),
        tests_(std::move(selection.tests)) {
    take_up();
    if (options.out.empty()) return;
    directory_.emplace(options.out, results_.runs);
    evidence_.emplace(fs::absolute(options.out), results_.runs[0].id);
    save();  // An unusable --out is an error now, and not after the run.
  }

  // The first round's searches end before any other test starts, because they decide how long it may take.
  void run(const std::string& row = "") {
    const auto is_search = [&](std::size_t index) { return explored_program(tests_[index]).has_value(); };
    const auto searches = static_cast<std::size_t>(std::ranges::count_if(order_, is_search));
    const std::size_t lead = searches < order_.size() && !options_.time_limit ? searches : 0;
    TestCounter progress(total(), row);
    for (std::size_t first = 0; first < total();) {
      const std::size_t end = std::min(first < lead ? lead : total(), first + options_.batch_size);
      run_batch(first, end, first < lead, progress);
      first = end;
    }
  }

  // For a plan in which no target is built yet. Each one's tests run while the next is being built.
  void build_and_run() {
    const Strings targets = in_order_of_building(tree_, results_.targets);
    build_ = std::make_unique<BackgroundBuild>(tree_, targets[0], options_.cores);
    for (std::size_t turn = 0; turn < targets.size(); ++turn) {
      const std::string& target = targets[turn];
      const auto failed_build = await_build(target);
      if (!failed_build)
        plan_built_target(tree_, select_tests(tree_, {.targets = {target}}), options_, tests_, results_);
      build_.reset();
      if (turn + 1 < targets.size())
        build_ = std::make_unique<BackgroundBuild>(tree_, targets[turn + 1], options_.cores);
      if (failed_build) {
        record_failed_build(target, *failed_build);
      } else {
        run_rows_of(target);
      }
    }
  }

  ExitStatus finish() {
    build_.reset();
    discard_evidence_of_unfinished();
    std::cout << '\n' << terminal_report(results_, options_.out) << std::flush;
    save();
    return exit_status(results_);
  }

 private:
  // Chooses the tests that run() runs. An empty target or mode stands for all.
  void take_up(const std::string& target = "", const std::string& mode = "") {
    std::vector<std::size_t> chosen;
    for (std::size_t index = 0; index < tests_.size(); ++index) {
      if ((target.empty() || tests_[index].target == target) && (mode.empty() || tests_[index].mode == mode))
        chosen.push_back(index);
    }
    order_ = searches_first(tests_, std::move(chosen));
    for (std::size_t attempt = 0; attempt < order_.size(); ++attempt)
      results_.tests[index_of(attempt)].repeat = repeat_command(as_attempted(attempt), options_);
  }

  void run_rows_of(const std::string& target) {
    take_up(target);
    for (const auto& mode : results_.modes) {
      take_up(target, mode);
      if (order_.empty()) continue;
      run(row_name(target, mode));
      std::cerr << finished_row(results_, target, mode, !std::exchange(has_shown_row_, true));
    }
  }

  // Returns its output if it failed.
  std::optional<std::string> await_build(const std::string& target) {
    ProgressLine line(Seconds(30));
    for (bool is_first = true; !build_->wait_for(Seconds(0.2)); is_first = false) {
      if (is_first || line.is_due()) line.show(concat(target, ": building ", build_->step()));
      save_if_due();
    }
    return build_->succeeded() ? std::nullopt : std::optional(build_->output());
  }

  void record_failed_build(const std::string& target, const std::string& output) {
    const auto index = static_cast<std::size_t>(std::ranges::find(tests_, target, &Test::target) - tests_.begin());
    results_.tests[index].add({TestVerdict::not_run, "the target could not be built", without_middle(output)}, 1);
    results_.tests[index].repeat = shell_words({options_.program, "test", "--build", "--target", target});
    std::cerr << printable(headline(results_.tests[index])) + "\n";
    unsaved_ = unsaved_failure_ = true;
    stop_if_failing_fast(tests_[index]);
  }

  void stop_if_failing_fast(const Test& failed) {
    const auto is_due = [&](const TestResult& test) { return test.attempts < options_.attempts; };
    if (!options_.fails_fast || std::ranges::none_of(results_.tests, is_due)) return;
    results_.runs[0].stopped_by = failed.name;
    throw FailedFast{};
  }

  std::size_t total() const { return order_.size() * options_.attempts; }
  // Attempts go round the tests, so that a stopped --repeat has tried every test about equally often.
  std::size_t index_of(std::size_t attempt) const { return order_[attempt % order_.size()]; }

  void run_batch(std::size_t first, std::size_t end, bool informs_forecast, TestCounter& progress) {
    std::vector<Job> jobs;
    for (auto attempt = first; attempt < end; ++attempt) jobs.push_back(make_job(attempt, total() - first));
    const auto on_end = [&](std::size_t position, Attempt attempt) {
      const Test& test = jobs[position].test;
      const bool is_decisive = is_bad(attempt.verdict) && attempt.verdict != TestVerdict::inconclusive;
      if (informs_forecast) forecast_.learn_from(test, attempt);
      record(index_of(first + position), test, std::move(attempt), progress);
      if (is_decisive) stop_if_failing_fast(test);
    };
    const auto on_tick = [&] {
      progress.tick();
      if (build_) build_->wait_for(Seconds(0));
      save_if_due();
    };
    drive_ctest(tree_, jobs, options_.cores, {on_end, on_tick});
    on_tick();
  }

  // Each round of attempts has the next seed.
  Test as_attempted(std::size_t attempt) const {
    Test test = tests_[index_of(attempt)];
    if (const auto own = seed_of(test); own && (options_.seed || options_.attempts > 1)) {
      const auto seed = options_.seed.value_or(*own) + attempt / order_.size();
      set_option(test, "--seed", concat(seed % (largest_seed + 1)));
    }
    if (options_.schedules) set_schedules(test, *options_.schedules);
    if (options_.time_limit) test.time_limit = tests_[index_of(attempt)].time_limit;  // More schedules do not raise it.
    return test;
  }

  Job make_job(std::size_t attempt, std::size_t remaining) {
    Job job{as_attempted(attempt), {}};
    forecast_.shorten(job.test);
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
    forecast_.explain(test, attempt);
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

  void discard_evidence_of_unfinished() const {
    for (std::size_t index = 0; evidence_ && index < tests_.size(); ++index) {
      if (results_.tests[index].verdict == TestVerdict::unfinished) evidence_->discard(tests_[index]);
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
  std::vector<std::size_t> order_;
  HangForecast forecast_;
  std::unique_ptr<BackgroundBuild> build_;  // Of the target whose turn is next.
  std::optional<ResultsDirectory> directory_;
  std::optional<EvidenceStore> evidence_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_save_;
  Clock::duration time_to_save_{};
  bool has_shown_row_ = false;
  bool unsaved_ = false;
  bool unsaved_failure_ = false;
};

void print_names(std::vector<Test> tests, Shard shard) {
  std::ranges::sort(tests, {}, &Test::name);
  keep_shard(tests, shard);
  for (const auto& test : tests) {
    std::cout << printable(test.name) << '\n';
    if (test.is_unbuilt_target())
      std::cerr << concat("fastlock: ", test.target, " is not built, so its tests are unknown\n");
  }
}

ExitStatus run_to_report(const Tree& tree, Selection selection, const RunOptions& options, bool builds) {
  require_tools(tree, selection.targets);
  const Reaper reaper;  // Holds signals back between batches, and until the results are saved.
  MatrixRun run(tree, std::move(selection), options);
  try {
    builds ? run.build_and_run() : run.run();
  } catch (const FailedFast&) {
    return run.finish();
  } catch (const Stopped&) {
    run.finish();
    throw;
  } catch (const Error&) {
    if (builds) run.finish();  // What the earlier targets found still stands.
    throw;
  }
  return run.finish();
}

}  // namespace

ExitStatus run_tests(const Tree& tree, Selection selection, const RunOptions& options) {
  if (!options.only_lists) return run_to_report(tree, std::move(selection), options, false);
  print_names(std::move(selection.tests), options.shard);
  return ExitStatus::passed;
}

ExitStatus build_and_run_tests(const Tree& tree, const Strings& targets, const RunOptions& options) {
  return run_to_report(tree, select_before_build(tree, targets), options, true);
}

}  // namespace fastlock::runner
