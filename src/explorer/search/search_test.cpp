// Searches the test programs, whose verdicts are known, on each architecture that this build has a compiler for.
#include "explorer/search/search.hpp"
#include "explorer/diagnosis/shrink.hpp"

#include "explorer/core/scripted_policy.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/search/random_policy.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

class Explorer : public ::testing::TestWithParam<std::string> {
 protected:
  const Launch& launch(const std::string& program, const std::string& name) {
    program_ = load_program(guest_path(GetParam(), program));
    launch_ = {&program_, &program_.isa->cpus.front(), {program, name}, {"GLIBC_TUNABLES=glibc.malloc.mxfast=0"}};
    return launch_;
  }

  // The verdict and its message, which must be the same on every CPU model.
  std::string verdict(const std::string& program, const std::string& name, std::uint64_t schedules = 1000) {
    launch(program, name);
    std::string text;
    for (const CpuModel& cpu : program_.isa->cpus) {
      launch_.cpu = &cpu;
      const SearchResult result = search(launch_, {.budget = {schedules}});
      const Ending ending = result.finding ? result.finding->outcome.ending : Ending{};
      if (!text.empty() && !text.starts_with(name_of(ending.verdict)))
        return concat("the CPU models differ: ", text, ", and ", ending.what);
      text = concat(name_of(ending.verdict), ending.what.empty() ? "" : ": ", ending.what);
    }
    return text;
  }

  Finding first_finding(const std::string& program, const std::string& name) {
    return search(launch(program, name), {}).finding.value_or(Finding{});
  }

  static constexpr std::string_view aborts = "abort: the program aborted";
  static std::string_view aborts_if_weak() { return GetParam() == "x86_64" ? "passed" : aborts; }

  Program program_;
  Launch launch_;
};
INSTANTIATE_TEST_SUITE_P(, Explorer, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST_P(Explorer, FindsMissingOrderingWhereTheArchitectureNeedsIt) {
  EXPECT_EQ(verdict("ordering", "spin_lock_without_release"), aborts_if_weak());
  EXPECT_EQ(verdict("ordering", "control_dependency"), aborts_if_weak());
  EXPECT_EQ(verdict("ordering", "load_buffering"), aborts_if_weak());
  EXPECT_EQ(verdict("ordering", "dekker_with_one_fence"), aborts);
  EXPECT_EQ(verdict("ordering", "no_lock"), aborts);
  EXPECT_TRUE(verdict("ordering", "futex_without_fence", 10'000).starts_with("deadlock"));
}

TEST_P(Explorer, PassesTheSameProgramsOnceTheyAreOrdered) {
  for (const char* name :
       {"spin_lock", "address_dependency", "dekker", "dekker_with_membarrier", "mixed_sizes", "futex_with_fence"}) {
    EXPECT_EQ(verdict("ordering", name), "passed") << name;
  }
}

TEST_P(Explorer, PassesCorrectProgramsOnGlibcAndLibstdcxx) {
  std::vector<std::string> names{"mutex", "condition", "barrier", "allocator"};
  // The rest meet real faults in some builds of glibc for riscv64. bench/soak checks how those are reported.
  if (GetParam() != "riscv64") names.insert(names.end(), {"rwlock", "semaphore", "once"});
  for (const std::string& name : names) EXPECT_EQ(verdict("pthreads", name, 400), "passed") << name;
  EXPECT_EQ(verdict("standard_library", "threads", 400), "passed");
  EXPECT_EQ(verdict("standard_library", "exceptions", 5), "passed");
}

// A machine with a log takes none of the executor's short cuts.
TEST_P(Explorer, ShortCutsChangeNoSchedule) {
  EventLog log;
  Machine plain(launch("pthreads", "allocator"));
  Machine logged(launch_, &log);
  std::vector<Address> contended;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    const auto run = [&](Machine& machine) {
      RandomPolicy policy(mix(seed), 100, true);
      machine.set_contended(contended);
      return machine.run(policy);
    };
    log = {};
    const Outcome expected = run(logged);
    const Outcome outcome = run(plain);
    ASSERT_EQ(outcome.steps, expected.steps) << seed;
    ASSERT_TRUE(outcome.choices == expected.choices) << seed;
    ASSERT_EQ(outcome.learnt, expected.learnt) << seed;
    contended.insert(contended.end(), outcome.learnt.begin(), outcome.learnt.end());
  }
}

TEST_P(Explorer, RunsWhatRuntimesNeed) {
  for (const char* name :
       {"thread_locals", "surroundings", "generated_code", "mappings", "unaligned", "counter", "long_double"}) {
    EXPECT_EQ(verdict("runtime", name, 200), "passed") << name;
  }
}

TEST_P(Explorer, KeepsAReleaseUpdateAtomicWhileALoadIsLate) {
  EXPECT_EQ(verdict("runtime", "release_update_is_atomic", 2000), "passed");
}

TEST_P(Explorer, FindsThreadsThatWaitForEver) {
  for (const char* name : {"deadlock", "lost_wake_up"})
    EXPECT_TRUE(mentions(verdict("endings", name), {"deadlock: "})) << name;
  for (const char* name : {"endless_spin", "spin_for_flag", "endless_polling"})
    EXPECT_TRUE(mentions(verdict("endings", name), {"livelock: "})) << name;
}

TEST_P(Explorer, PassesSpinsThatEnd) {
  EXPECT_EQ(verdict("endings", "bounded_spin", 10), "passed");
  EXPECT_EQ(verdict("endings", "greedy_polling", 50), "passed");
  EXPECT_EQ(verdict("endings", "spin_for_sleeper", 50), "passed");
}

TEST_P(Explorer, RacesShortTimeOutsAndSpuriousWakeUpsButNotGenerousTimeOuts) {
  EXPECT_EQ(verdict("endings", "short_time_out"), aborts);
  EXPECT_EQ(verdict("endings", "trusts_a_wake_up"), aborts);
  EXPECT_EQ(verdict("endings", "generous_time_out"), "passed");
}

TEST_P(Explorer, ReportsCrashes) {
  EXPECT_TRUE(mentions(verdict("endings", "touch_after_unlock"), {"crash: a load from", "has been unmapped"}));
  EXPECT_TRUE(mentions(verdict("endings", "null_store"), {"crash: a store to 0x0, which is unmapped"}));
  EXPECT_TRUE(mentions(verdict("endings", "wild_store"), {"crash: a store to 0x7777deadbee0"}));
  EXPECT_TRUE(mentions(verdict("endings", "null_jump"), {"crash: a jump to 0x0"}));
  EXPECT_TRUE(mentions(verdict("endings", "wild_jump"), {"crash: a jump to 0x7777deadbee0"}));
  EXPECT_TRUE(mentions(verdict("endings", "store_to_constant"), {"crash: a store to", "permissions"}));
  EXPECT_TRUE(mentions(verdict("endings", "trap"), {"crash: the trap instruction"}));
  EXPECT_EQ(verdict("endings", "exit_status"), "exit: the program exited with status 7");
  EXPECT_TRUE(mentions(verdict("endings", "kill_group"), {"crash: ", "SIGKILL"}));
  EXPECT_TRUE(mentions(verdict("endings", "kill_while_blocked"), {"crash: ", "SIGTERM"}));
  if (GetParam() != "aarch64") return;
  EXPECT_TRUE(mentions(verdict("endings", "misaligned_acquire"), {"crash: ", "misaligned"}));
}

TEST_P(Explorer, NamesWhatItDoesNotModel) {
  const std::map<std::string, std::string> instructions{{"x86_64", "`vpxor"}, {"aarch64", "`mrs"}, {"riscv64", "`wfi"}};
  EXPECT_TRUE(mentions(verdict("endings", "unknown_instruction"), {"unsupported: ", instructions.at(GetParam())}));
  EXPECT_TRUE(mentions(verdict("endings", "unknown_call"), {"unsupported: ", "system call acct"}));
  EXPECT_TRUE(mentions(verdict("endings", "new_program"), {"unsupported: ", "execve"}));
  EXPECT_TRUE(mentions(verdict("endings", "thread_in_child"), {"unsupported: ", "a thread in a child process"}));
  EXPECT_TRUE(mentions(verdict("endings", "memory_shared_with_child"), {"unsupported: ", "shares with its parent"}));
  if (GetParam() != "x86_64") return;
  EXPECT_TRUE(mentions(verdict("endings", "privileged_instruction"), {"unsupported: ", "`cli"}));
}

TEST_P(Explorer, StopsARunawayAtEachLimit) {
  EXPECT_TRUE(mentions(verdict("endings", "runaway_memory", 1), {"limit: ", "256 MiB of memory"}));
  EXPECT_TRUE(mentions(verdict("endings", "runaway_protection", 1), {"limit: ", "256 MiB of memory"}));
  EXPECT_TRUE(mentions(verdict("endings", "runaway_threads", 1), {"limit: ", "1000 threads"}));
  EXPECT_TRUE(mentions(verdict("endings", "runaway_output", 1), {"limit: ", "1 MiB of output"}));
  ScriptedPolicy defaults({});
  const Outcome outcome = Machine(launch("endings", "runaway_steps")).run(defaults, 3'000'000);
  EXPECT_EQ(outcome.ending.verdict, Verdict::limit);
  EXPECT_EQ(outcome.steps, 3'000'000U);
}

TEST_P(Explorer, GivesTheSameResultWithAnyNumberOfJobsButNotWithAnySeed) {
  const auto summary = [&](unsigned jobs, std::uint64_t seed, bool keep_going) {
    const SearchResult result = search(launch("ordering", "dekker_with_one_fence"), {{500}, seed, jobs, keep_going});
    return std::tuple(result.schedules, result.steps, result.failures(),
                      result.finding.value_or(Finding{}).outcome.choices);
  };
  EXPECT_EQ(summary(1, 1, true), summary(3, 1, true));
  EXPECT_EQ(summary(1, 2, false), summary(3, 2, false));
  EXPECT_NE(summary(1, 1, true), summary(1, 2, true));
  EXPECT_GT(std::get<2>(summary(1, 1, true)), 1U);
}

TEST_P(Explorer, FindsARaceOfOneThreadAmongManyAndShrinksIt) {
  launch("crowds", "one_reader_among_writers");
  Finding finding;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    finding = search(launch_, {{40}, seed}).finding.value_or(Finding{});
    ASSERT_EQ(finding.outcome.ending.verdict, Verdict::abort) << seed;
  }
  Laboratory laboratory(launch_, finding.snapshot);
  Laboratory::Trial ordered{40, UINT64_MAX, false};
  EXPECT_TRUE(laboratory.search(ordered, [](const Outcome& outcome) { return is_failure(outcome.ending.verdict); }));

  const Shrunk shrunk = shrink(laboratory, finding);
  EXPECT_GT(finding.outcome.choices.size(), 60U);
  EXPECT_LE(shrunk.outcome.choices.size(), 15U);  // Most let the main thread go on starting the others.
  EXPECT_LE(shrunk.outcome.preemptions, 2U);
  EXPECT_FALSE(shrunk.gave_up);
}

TEST_P(Explorer, KeepsNoNeedlessReorderingThoughSchedulesThatPassAreLong) {
  Laboratory laboratory(launch("crowds", "long_after_a_rare_race"), nullptr);
  const auto fails_with_reordering = [](const Outcome& outcome) {
    return is_failure(outcome.ending.verdict) && reorderings(outcome.choices) != 0;
  };
  Laboratory::Trial trial{2000, 10'000'000, true, 1, 30'000};
  const Outcome failure = laboratory.search(trial, fails_with_reordering).value_or(Outcome{});
  const Outcome shrunk = shrink(laboratory, {failure, laboratory.contended(), 1}).outcome;
  EXPECT_EQ(shrunk.ending.verdict, Verdict::abort);
  EXPECT_EQ(reorderings(shrunk.choices), 0U);
}

TEST_P(Explorer, StarvesNoThreadBesideTwoThatNeverYield) {
  const SearchResult result = search(launch("crowds", "rally_until_stopped"), {{.schedules = 64, .steps = 3'000'000}});
  EXPECT_EQ(result.counts, (std::map<Verdict, std::uint64_t>{{Verdict::passed, 64}}));
}

TEST_P(Explorer, LearnsOnlyTheFirstCellsOfAScheduleThatRunsAway) {
  const SearchResult result = search(launch("crowds", "shares_much_and_runs_on"), {{.schedules = 1, .steps = 100'000}});
  EXPECT_GT(result.finding.value_or(Finding{}).outcome.learnt.size(), 500U);
  EXPECT_EQ(result.contended.size(), 64U);
}

TEST_P(Explorer, ShrinksAFailureAndTellsWhetherItNeedsWeakMemory) {
  const auto shrunk = [this](const Finding& finding) {
    Laboratory laboratory(launch_, finding.snapshot);
    return shrink(laboratory, finding);
  };
  const Shrunk weak = shrunk(first_finding("ordering", "dekker_with_one_fence"));
  EXPECT_EQ(reorderings(weak.outcome.choices), 1U);
  EXPECT_LE(weak.outcome.choices.size(), 3U);
  EXPECT_GT(weak.ordered_schedules, 0U);

  const Shrunk ordered = shrunk(first_finding("ordering", "no_lock"));
  EXPECT_EQ(ordered.outcome.ending.verdict, Verdict::abort);
  EXPECT_EQ(reorderings(ordered.outcome.choices), 0U);
  EXPECT_LE(ordered.outcome.choices.size(), 2U);
  const Shrunk hidden = shrunk(first_finding("ordering", "no_lock_among_noise"));
  EXPECT_EQ(hidden.outcome.ending.verdict, Verdict::abort);
  EXPECT_EQ(reorderings(hidden.outcome.choices), 0U);
}

}  // namespace
}  // namespace fastlock::explorer
