// Runs a scenario on real threads, many times or once, and counts its outcomes.
#include "harness/sampler.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "harness/core_pinning.hpp"
#include "harness/explorer_calls.hpp"
#include "harness/lineup.hpp"
#include "harness/report.hpp"
#include "harness/timing.hpp"

namespace stress {
namespace {

struct Style {
  Pace pace;
  bool eager;
  double seconds;  // About how long a batch is to last.
};

// Short delays hit windows of a few instructions. Long ones, naps and an eager lock reach inflation and parking.
constexpr Style styles[] = {
    {.pace = {.naps = true}, .eager = true, .seconds = 0.0003},
    {.pace = {.most_spins = 256}, .eager = true, .seconds = 0.002},
    {.pace = {.most_spins = 64}, .eager = false, .seconds = 0.002},
    {.pace = {.most_spins = 0}, .eager = false, .seconds = 0.001},
    {.pace = {.most_spins = 16}, .eager = true, .seconds = 0.001},
    {.pace = {.most_spins = 4096}, .eager = true, .seconds = 0.0005},
    {.pace = {.most_spins = 256}, .eager = false, .seconds = 0.002},
    {.pace = {.naps = true}, .eager = false, .seconds = 0.0002},
};
constexpr std::size_t largest_batch = 4096;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Sampler {
 public:
  Sampler(const Scenario& scenario, const Sampling& sampling)
      : scenario_(scenario),
        sampling_(sampling),
        cast_(*scenario.cast),
        gate_(cast_.actors()),
        lineup_(cast_.actors()) {
    batch_sizes_.fill(1);
  }

  // The calling thread is actor 0, so that two actors need only two cores.
  Tally run() {
    prctl(PR_SET_TIMERSLACK, 1);  // Or every short time-out and nap lasts 50 us. New threads inherit it.
    std::vector<std::thread> threads;
    for (std::size_t actor = 1; actor < cast_.actors(); ++actor) threads.emplace_back([this, actor] { serve(actor); });
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t turn = 0; !is_done(turn); ++turn) {
      run_batch(turn);
      tally_.seconds = seconds_since(start);
    }
    size_ = 0;
    gate_.pass(false);
    for (auto& thread : threads) thread.join();
    set_pace({}, 0);
    return std::move(tally_);
  }

 private:
  struct Result {
    int value;
    bool overlapped;
  };

  bool is_done(std::size_t turn) const {
    const Status status = judge(scenario_, tally_).status;
    if (status == Status::failed || tally_.samples >= scenario_.limits.most_samples) return true;
    if (turn < 2 || tally_.seconds < sampling_.seconds) return false;
    const bool convincing = status == Status::passed && tally_.overlapped >= scenario_.limits.enough_overlaps;
    return convincing || tally_.seconds >= sampling_.seconds + sampling_.patience;
  }

  void run_batch(std::size_t turn) {
    const auto start = std::chrono::steady_clock::now();
    turn_ = turn;
    style_ = styles[turn % std::size(styles)];
    std::size_t& size = batch_sizes_[turn % std::size(styles)];
    size_ = size;

    sampling_.before_batch(style_.eager);
    cast_.renew(size_);
    lineup_.reset();
    gate_.pass(false);
    act(0);
    count_outcomes();
    tally_.complaint = sampling_.after_batch();
    const double fit = static_cast<double>(size) * style_.seconds / std::max(seconds_since(start), 1e-6);
    size = std::clamp<std::size_t>(static_cast<std::size_t>(fit), 1, std::min(16 * size, largest_batch));
  }

  void serve(std::size_t actor) {
    for (bool spin_first = false;;) {
      gate_.pass(spin_first);
      if (size_ == 0) return;
      spin_first = !style_.pace.naps;
      act(actor);
    }
  }

  void act(std::size_t actor) {
    const Pace pace = style_.pace;
    set_pace(pace, scramble(scramble(sampling_.seed) + turn_ * most_actors + actor));
    cue_mark = &lineup_.cue_mark(actor);
    if (turn_ % std::size(styles) == 0) pinning_.pin(actor, cast_.actors(), turn_ / std::size(styles));
    auto& results = results_[actor];
    results.resize(size_);
    for (std::size_t sample = 0; sample < results.size(); ++sample) {
      if (!pace.naps) {
        lineup_.arrive(actor, sample);
      } else if (sample > 0) {
        gate_.pass(false);
      }
      dawdle();
      lineup_.start(actor, sample);
      const int value = cast_.act(actor, sample);
      results[sample] = {value, lineup_.finish(actor, sample)};
    }
    cue_mark = nullptr;
    gate_.pass(!pace.naps);
  }

  void count_outcomes() {
    set_pace({}, 0);
    const std::size_t actors = cast_.actors();
    for (std::size_t sample = 0; sample < size_; ++sample) {
      Outcome outcome{};
      bool overlapped = false;
      for (std::size_t actor = 0; actor < actors; ++actor) {
        outcome[actor] = results_[actor][sample].value;
        overlapped = overlapped || results_[actor][sample].overlapped;
      }
      if (cast_.has_check()) outcome[actors] = cast_.check(sample);
      ++tally_.counts[outcome];
      if (overlapped) ++tally_.overlapped;
    }
    tally_.samples += size_;
  }

  const Scenario& scenario_;
  const Sampling& sampling_;
  ActorSet& cast_;
  Tally tally_;
  CorePinning pinning_;
  std::array<std::size_t, std::size(styles)> batch_sizes_{};
  // The present batch. The gate hands these between the threads.
  Style style_{};
  std::size_t size_ = 0;  // 0 sends the threads home.
  std::size_t turn_ = 0;
  std::array<std::vector<Result>, most_actors> results_;
  Gate gate_;
  Lineup lineup_;
};

}  // namespace

Tally sample(const Scenario& scenario, const Sampling& sampling) { return Sampler(scenario, sampling).run(); }

Tally run_once(const Scenario& scenario, const Sampling& sampling) {
  ActorSet& cast = *scenario.cast;
  sampling.before_batch(true);
  cast.renew(1);
  for (const Row& row : scenario.table) {
    if (row.expect == Expect::interesting || row.is_race()) expect_outcome(row.reason);
  }
  Outcome outcome{};
  const auto act = [&](std::size_t actor) {
    set_pace({}, scramble(sampling.seed) + actor);
    outcome[actor] = cast.act(actor, 0);
  };
  std::vector<std::thread> threads;
  threads.reserve(cast.actors());
  for (std::size_t actor = 1; actor < cast.actors(); ++actor) threads.emplace_back(act, actor);
  act(0);
  for (auto& thread : threads) thread.join();
  if (cast.has_check()) outcome[cast.actors()] = cast.check(0);
  if (const Row* row = scenario.find(outcome)) report_outcome(row->reason);
  return {{{outcome, 1}}, 1, 0, 0, sampling.after_batch()};
}

}  // namespace stress
