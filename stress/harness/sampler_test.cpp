// The harness notices what it is there to notice, and the runner can read what it prints.
#include "harness/sampler.hpp"

#include <gtest/gtest.h>
#include <sched.h>

#include <stdexcept>
#include <thread>

#include "harness/lineup.hpp"
#include "harness/report.hpp"
#include "harness/timing.hpp"
#include "runner/results/histogram.hpp"

namespace stress {
namespace {

using enum Expect;

struct Tickets {
  std::atomic<int> taken{0};
};

int take_safely(Tickets& tickets) {
  dawdle();
  return ++tickets.taken;
}

int take_carelessly(Tickets& tickets) {
  const int seen = tickets.taken;
  dawdle();
  return tickets.taken = seen + 1;
}

int count_tickets(Tickets& tickets) { return tickets.taken; }

constexpr Row first_wins{{1, 2}, acceptable, "first"};
constexpr Row second_wins{{2, 1}, acceptable, "second"};
constexpr Sampling until_it_fails{.seconds = 200};

TEST(StressHarness, CountsEverySampleOnAFreshState) {
  const Scenario scenario(actors(take_safely, take_safely).then(count_tickets),
                          {{{1, 2, 2}, acceptable, "first"}, {{2, 1, 2}, interesting, "second"}});
  Tally tally = sample(scenario, {});
  EXPECT_EQ(scenario.name, "sampler_test");
  EXPECT_EQ(judge(scenario, tally).status, Status::passed);
  EXPECT_GE(tally.overlapped, scenario.limits.enough_overlaps);
  EXPECT_EQ((tally.counts[{1, 2, 2}] + tally.counts[{2, 1, 2}]), tally.samples);
}

TEST(StressHarness, FailsAForbiddenOutcome) {
  const Scenario scenario(actors(take_carelessly, take_carelessly),
                          {first_wins, second_wins, {{1, 1}, forbidden, "lost"}});
  const Verdict verdict = judge(scenario, sample(scenario, until_it_fails));
  EXPECT_EQ(verdict.status, Status::failed);
  EXPECT_TRUE(verdict.reason.starts_with("outcome (1, 1) is forbidden: lost")) << verdict.reason;
}

TEST(StressHarness, FailsAnUnlistedOutcomeEvenOnOneCore) {
  const Scenario scenario(actors(take_carelessly, take_carelessly), {first_wins, second_wins});
  Verdict verdict;
  std::thread([&] {
    cpu_set_t one_core{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one_core);
    ASSERT_EQ(sched_setaffinity(0, sizeof one_core, &one_core), 0);
    verdict = judge(scenario, sample(scenario, until_it_fails));
  }).join();
  EXPECT_TRUE(verdict.reason.starts_with("outcome (1, 1) is not in the table")) << verdict.reason;
}

TEST(StressHarness, FailsOnAComplaintAfterABatch) {
  const Scenario scenario(actors(take_safely, take_safely), {first_wins, second_wins});
  const Sampling sampling{.seconds = 200, .after_batch = []() -> std::string { return "a leak"; }};
  EXPECT_EQ(judge(scenario, sample(scenario, sampling)).reason, "a leak");
  EXPECT_EQ(judge_once(scenario, run_once(scenario, sampling)).status, Status::failed);
}

TEST(StressHarness, IsInconclusiveWithoutOverlap) {
  const Scenario scenario(actors(take_safely, take_safely), {first_wins});
  EXPECT_EQ(judge(scenario, {{{{1, 2}, 1000}}, 1000, 0, 1, ""}).status, Status::inconclusive);
  EXPECT_EQ(judge(scenario, {{{{1, 2}, 1000}}, 1000, 1, 1, ""}).status, Status::passed);
}

TEST(StressHarness, WaitingForACueIsNoOverlap) {
  Lineup lineup(2);
  lineup.reset();
  Cue given_last;
  lineup.start(0, 0);
  lineup.start(1, 0);
  std::thread waiter([&] {
    cue_mark = &lineup.cue_mark(1);
    in_new_thread([&] { given_last.await(); });
  });
  while (!lineup.cue_mark(1)) std::this_thread::yield();
  EXPECT_FALSE(lineup.finish(0, 0));
  given_last.give();
  waiter.join();
  lineup.start(0, 0);
  EXPECT_TRUE(lineup.finish(0, 0));
}

TEST(StressHarness, GivesEachActorItsOwnMarkForCues) {
  struct Marks {
    std::atomic<bool>* first = nullptr;
    std::atomic<bool>* second = nullptr;
  };
  const auto first = +[](Marks& marks) { return (marks.first = cue_mark) != nullptr ? 1 : 0; };
  const auto second = +[](Marks& marks) { return (marks.second = cue_mark) != nullptr ? 1 : 0; };
  const auto differ = +[](Marks& marks) { return marks.first != marks.second ? 1 : 0; };
  const Scenario scenario(actors(first, second).then(differ), {{{1, 1, 1}, acceptable, "marked"}}, {.most_samples = 1});
  Tally tally = sample(scenario, {});
  EXPECT_EQ((tally.counts[{1, 1, 1}]), 1U);
}

TEST(StressHarness, RefusesAnInterestingRowThatAnotherCouldStandInFor) {
  const std::string same = first_wins.reason;
  EXPECT_THROW(Scenario(actors(take_safely, take_safely), {first_wins, {{2, 1}, interesting, same.c_str()}}),
               std::logic_error);
  EXPECT_NO_THROW(Scenario(actors(take_safely, take_safely), {first_wins, {{2, 1}, acceptable, same.c_str()}}));
}

TEST(StressHarness, AReorderingFailsOneRunAndIsNotDemandedOfRealThreads) {
  const Scenario scenario(actors(take_safely, take_safely), {first_wins, {{0, 0}, reordering, "missed"}});
  EXPECT_TRUE(scenario.is_control());
  EXPECT_EQ(judge(scenario, {{{{1, 2}, 9}}, 9, 9, 1, ""}).status, Status::passed);
  EXPECT_EQ(judge(scenario, {{{{0, 0}, 9}}, 9, 9, 1, ""}).status, Status::passed);
  EXPECT_EQ(judge_once(scenario, {{{{0, 0}, 1}}, 1, 0, 0, ""}).status, Status::failed);
}

TEST(StressHarness, IsInconclusiveIfAControlShowsNoRace) {
  const Scenario scenario(actors(take_safely, take_safely), {first_wins, second_wins, {{1, 1}, race, "lost"}});
  EXPECT_EQ(judge(scenario, sample(scenario, {.patience = 0.02})).status, Status::inconclusive);
  const Tally raced{{{{1, 1}, 1}}, 1, 1, 1, ""};
  EXPECT_EQ(judge(scenario, raced).status, Status::passed);
  EXPECT_EQ(judge_once(scenario, raced).status, Status::failed);
}

TEST(StressHarness, RunsOnce) {
  const Scenario good(actors(take_safely, take_safely), {first_wins, second_wins});
  EXPECT_EQ(judge_once(good, run_once(good, {})).status, Status::passed);
  const Scenario bad(actors(take_safely, take_safely, take_safely), {first_wins, second_wins});
  EXPECT_EQ(judge_once(bad, run_once(bad, {})).status, Status::failed);
}

TEST(StressHarness, SeesOverlapOnlyWithinOneSample) {
  Lineup lineup(2);
  lineup.reset();
  lineup.start(0, 0);
  EXPECT_FALSE(lineup.finish(0, 0));  // The other has not come.
  lineup.start(1, 0);
  lineup.start(0, 1);
  EXPECT_FALSE(lineup.finish(1, 0));  // The other is a sample ahead.
  lineup.start(1, 1);
  EXPECT_TRUE(lineup.finish(1, 1));
}

TEST(StressHarness, TakesItsTimingFromTheSeed) {
  const auto first_time_out = [](std::uint64_t seed) {
    set_pace({}, seed);
    return short_time();
  };
  EXPECT_EQ(first_time_out(41), first_time_out(41));
  EXPECT_NE(first_time_out(41), first_time_out(42));
}

TEST(StressHarness, PrintsAHistogramThatTheRunnerReads) {
  const Scenario scenario(actors(take_safely, take_safely), {first_wins, {{2, 1}, acceptable, "a \"b\" \\ c\n"}});
  const Tally tally{{{{1, 2}, 5'000'000'000'000}, {{-1, 7}, 3}}, 5'000'000'000'003, 9, 1.5, ""};
  std::string output = "noise\n" + report_as_json(scenario, tally, 41) + "more\n";
  const auto histogram = fastlock::runner::take_histogram(output).value_or(fastlock::runner::Histogram{});
  EXPECT_EQ(output, "noise\nmore\n");
  EXPECT_EQ(histogram.samples, tally.samples);
  EXPECT_EQ(histogram.overlapped, 9U);
  EXPECT_EQ(histogram.seed, 41U);
  ASSERT_EQ(histogram.outcomes.size(), 3U);
  EXPECT_EQ(histogram.outcomes[0].count, 5'000'000'000'000U);
  EXPECT_EQ(histogram.outcomes[1].reason, "a \"b\" \\ c\n");
  EXPECT_EQ(histogram.outcomes[2].values, "(-1, 7)");
  EXPECT_TRUE(histogram.outcomes[2].is_bad());
}

}  // namespace
}  // namespace stress
