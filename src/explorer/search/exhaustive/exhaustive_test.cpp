// Searches small programs to the end, with no sample before, so that the search alone must find everything.
#include "explorer/search/exhaustive/exhaustive.hpp"

#include "explorer/core/scripted_policy.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/search/exhaustive/state_table.hpp"
#include "explorer/tests/explorer_command.hpp"

namespace fastlock::explorer {
namespace {

constexpr Bounds::Count any = Bounds::all;

class EverySchedule : public ::testing::TestWithParam<std::string> {
 protected:
  explicit EverySchedule(const char* guest = "small") : program_(load_program(guest_path(GetParam(), guest))) {}

  ExhaustiveResult search_with(const std::string& name, ExhaustiveOptions options) {
    launch_.arguments = {"guest", name};
    options.starts_small = false;
    Machine machine(launch_);
    machine.start_up();
    return exhaust(machine, options);
  }

  // "passed", the verdict of a failure that a new machine repeats, or why the search did not finish.
  std::string verdict(const std::string& name, Bounds bounds) {
    const ExhaustiveResult result = search_with(name, {bounds});
    if (!result.finding) return result.finished == bounds ? "passed" : result.obstacle;
    Machine machine(launch_);
    machine.set_contended(result.finding->contended);
    ScriptedPolicy script(result.finding->outcome.choices);
    const Outcome again = machine.run(script);
    EXPECT_EQ(again.steps, result.finding->outcome.steps);
    EXPECT_FALSE(result.finished.has_value());
    return std::string(name_of(again.ending.verdict));
  }

  std::string outcomes(const std::string& name, Bounds bounds, bool hashes_states = true) {
    const ExhaustiveResult result = search_with(name, {.bounds = bounds, .hashes_states = hashes_states});
    EXPECT_TRUE(result.finished.has_value()) << name << ": " << result.obstacle;
    Strings all;
    for (const auto& [outcome, schedules] : result.reports.seen) all.push_back(outcome);
    return join(all, " ");
  }

  static std::string aborts_if_weak() { return GetParam() == "x86_64" ? "passed" : "abort"; }

  Program program_;
  Launch launch_{&program_, &program_.isa->cpus.front(), {}, {}};
};
INSTANTIATE_TEST_SUITE_P(, EverySchedule, ::testing::ValuesIn(guest_architectures()), parameter_name);

class EveryWeakSchedule : public EverySchedule {};
std::vector<std::string> weak_architectures() {
  std::vector<std::string> all = guest_architectures();
  std::erase(all, "x86_64");
  return all;
}
INSTANTIATE_TEST_SUITE_P(, EveryWeakSchedule, ::testing::ValuesIn(weak_architectures()), parameter_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(EveryWeakSchedule);

TEST_P(EveryWeakSchedule, KeepsEachThreadsFloatingPointExceptionsRight) {
  EXPECT_EQ(verdict("exceptions_of_a_late_load", {}), "passed");
}

TEST_P(EverySchedule, OfASpinLockPassesWithNoBounds) { EXPECT_EQ(verdict("spin_lock", {}), "passed"); }

TEST_P(EverySchedule, KeepsWithinItsBounds) {
  EXPECT_EQ(verdict("two_preemptions", {1, 0, 0}), "passed");
  EXPECT_EQ(verdict("two_preemptions", {2, 0, 0}), "abort");
  EXPECT_EQ(verdict("five_old_reads", {any, 4, 0}), "passed");
  EXPECT_EQ(verdict("five_old_reads", {any, 5, 0}), aborts_if_weak());
}

TEST_P(EverySchedule, TakesNoCellAsHandedOverWithoutAJoin) {
  EXPECT_EQ(verdict("parent_reads_before_joining", {0, 1, 0}), aborts_if_weak());
}

TEST_P(EverySchedule, WakesEachWaiter) { EXPECT_EQ(verdict("counts_on_first_waiter", {0, 0, 0}), "abort"); }

TEST_P(EverySchedule, PassesADeadlineEarlyOnlyAsASpuriousEventWithinTheHorizon) {
  EXPECT_EQ(verdict("time_out", {}), "passed");
  launch_.horizon = 40 * limits::millisecond;
  EXPECT_EQ(verdict("time_out", {any, any, 0}), "passed");
  EXPECT_EQ(verdict("time_out", {any, 0, 1}), "abort");
}

TEST_P(EverySchedule, FindsALivelockThoughItsStatesRepeat) {
  EXPECT_EQ(verdict("rare_livelock", {any, 0, 0}), "livelock");
}

TEST_P(EverySchedule, SearchesADestructorThatRunsAsItsThreadExits) {
  EXPECT_EQ(verdict("race_in_destructors", {1, 1, 0}), "abort");
}

TEST_P(EverySchedule, SwitchesAfterAFreeASystemCallAndAWakeDuringASpin) {
  EXPECT_EQ(verdict("use_between_free_and_malloc", {1, 0, 0}), "use after free");
  EXPECT_EQ(verdict("call_between_calls", {1, 0, 0}), "abort");
  EXPECT_EQ(verdict("sleepers_beside_a_spin", {2, 0, 0}), "abort");
}

TEST_P(EverySchedule, ClaimsNothingOnceItHasMetALimit) {
  EXPECT_EQ(verdict("counting_spin", {0, 0, 0}),
            "a thread spins through ever new states, or computes for 2 million instructions");
  EXPECT_EQ(verdict("full_buffer", {1, 0, 0}), "passed");
  EXPECT_TRUE(mentions(verdict("full_buffer", {1, 1, 0}), {"32 to one cell"}));
  EXPECT_EQ(verdict("with_child_process", {0, 0, 0}), "a schedule starts a child process");
  const ExhaustiveResult crowded = search_with("spin_lock", {.bounds = Bounds{}, .most_states = 20});
  EXPECT_FALSE(crowded.finished.has_value());
  EXPECT_EQ(crowded.obstacle, "there are more than 20 states");
}

TEST_P(EverySchedule, TellsStatesApartByTheKernelAndByFramesBelowTheStackPointer) {
  EXPECT_EQ(outcomes("order_in_a_pipe", {any, 0, 0}), "03 11 12 21 22 30");
  EXPECT_EQ(outcomes("order_of_protections", {any, 0, 0}), "00 10");
  EXPECT_EQ(outcomes("frames_below_a_fiber", {any, 0, 0}), "00 10");
}

TEST_P(EverySchedule, ComesToTheSameOutcomesWithAndWithoutHashing) {
  for (const Bounds bounds : {Bounds{0, 1, 0}, Bounds{1, 0, 0}, Bounds{1, 1, 0}, Bounds{0, 3, 1}})
    EXPECT_EQ(outcomes("old_values", bounds), outcomes("old_values", bounds, false));
  EXPECT_EQ(outcomes("old_values", {}), GetParam() == "x86_64" ? "00 01 02 11 12 22" : "00 01 02 10 11 12 20 21 22");
}

TEST_P(EverySchedule, HasNoFenceFromMprotectOnArmAndNoReservationAfterACall) {
  EXPECT_EQ(verdict("mprotect_as_fence", {2, 2, 0}), GetParam() == "aarch64" ? "abort" : "passed");
  EXPECT_EQ(verdict("reservation_across_a_call", {0, 0, 0}), "passed");
}

class ReducedSearch : public EverySchedule {
 protected:
  ReducedSearch() : EverySchedule("reductions") {}
};
INSTANTIATE_TEST_SUITE_P(, ReducedSearch, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST_P(ReducedSearch, PreemptsBeforeAnyStepThatAnotherThreadCouldChangeOrNotice) {
  EXPECT_EQ(verdict("store_after_flag", {1, 0, 0}), "abort");
  EXPECT_EQ(verdict("check_just_before_exit", {1, 0, 0}), "abort");
  EXPECT_EQ(verdict("spin_after_flag", {1, 0, 0}), "abort");
  EXPECT_EQ(verdict("exit_after_flag", {1, 0, 0}), "abort");
  EXPECT_EQ(verdict("free_after_flag", {1, 0, 0}), "use after free");
  EXPECT_EQ(verdict("free_before_a_fence", {1, 1, 0}), GetParam() == "x86_64" ? "passed" : "use after free");
  EXPECT_EQ(verdict("unmap_after_flag", {1, 0, 0}), "crash");
  EXPECT_EQ(verdict("signal_after_flag", {1, 0, 0}), "abort");
  EXPECT_EQ(verdict("patch_after_flag", {1, 0, 0}), "abort");
  EXPECT_EQ(verdict("membarrier_after_flag", {1, 1, 0}), aborts_if_weak());
}

TEST_P(ReducedSearch, NoticesMemoryThatIsTakenAwayAndGivenBackInOneStep) {
  for (const char* name : {"realloc_after_flag", "reuse_after_flag"})
    EXPECT_EQ(verdict(name, {1, 1, 0}), GetParam() == "x86_64" ? "passed" : "use after free") << name;
  for (const char* name : {"remap_after_flag", "drop_after_flag", "read_after_flag"})
    EXPECT_EQ(verdict(name, {1, 0, 0}), "abort") << name;
}

TEST_P(ReducedSearch, TellsStatesApartByHowNearASpinIsToItsYield) {
  EXPECT_EQ(verdict("fenced_spin_after_flag", {1, 0, 0}), "abort");
}

TEST_P(ReducedSearch, MakesEveryReorderingThatCanShow) {
  EXPECT_EQ(verdict("load_across_a_yield", {0, 1, 0}), aborts_if_weak());
  EXPECT_EQ(verdict("early_commit", {0, 1, 0}), "passed");
  EXPECT_EQ(verdict("early_commit", {0, 2, 0}), aborts_if_weak());
}

class SearchWithNoPoint : public EverySchedule {
 protected:
  SearchWithNoPoint() : EverySchedule("gaps") {}
};
INSTANTIATE_TEST_SUITE_P(, SearchWithNoPoint, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST_P(SearchWithNoPoint, SwitchesAfterWhateverHidesOldValues) {
  for (const char* name :
       {"read_after_sleep", "read_after_malloc", "read_after_join", "read_after_own_acquire", "read_after_fence"})
    EXPECT_EQ(verdict(name, {any, 1, 0}), aborts_if_weak()) << name;
}

TEST_P(SearchWithNoPoint, SwitchesAfterAResumedCallAFreeAndALateLoad) {
  EXPECT_EQ(verdict("store_after_read", {any, 0, 0}), "abort");
  EXPECT_EQ(verdict("store_after_free", {1, 0, 0}), "use after free");
  EXPECT_EQ(verdict("use_of_a_late_load", {any, 1, 0}), aborts_if_weak());
}

// With a preemption at every point it takes over 7,000 runs.
TEST_P(ReducedSearch, SpendsNoPreemptionOnDataThatALockGuards) {
  const ExhaustiveResult result = search_with("long_sections", {Bounds{2, 0, 0}});
  EXPECT_TRUE(result.finished.has_value());
  EXPECT_LT(result.runs, 1000U);
}

TEST(StateTable, SkipsAStateOnlyIfItWasSearchedWithAsMuchOfEveryBound) {
  using enum StateTable::Visit;
  StateTable table;
  for (std::uint64_t state = 0; state < 1000; ++state) EXPECT_EQ(table.visit(mix(state), {2, 1, 0}, 1), first);
  EXPECT_EQ(table.visit(mix(7), {1, 1, 0}, 1), again_in_this_run);
  EXPECT_EQ(table.visit(mix(7), {1, 2, 0}, 2), first);
  EXPECT_EQ(table.visit(mix(7), {2, 0, 0}, 3), after_earlier_run);
  EXPECT_EQ(table.visit(mix(7), {2, 2, 0}, 3), first);
  EXPECT_EQ(table.visit(mix(7), {0, 0, 1}, 3), first);
}

class ExhaustiveCommand : public ExplorerCommand {
 protected:
  std::string explore(Strings options, const std::string& name) const {
    options.insert(options.begin(), {"explore", "--exhaustive", "--schedules", "2"});
    options.insert(options.end(), {"--", guest_path(guest_architectures().front(), "small"), name});
    return fastlock(options);
  }
};

TEST_F(ExhaustiveCommand, StatesItsBoundsAndAssumptions) {
  EXPECT_TRUE(mentions(explore({"--preemptions", "2", "--reorderings", " ALL"}, "time_out"),
                       {"exit 0\nno failure: exhaustive under the explorer's model of ",
                        "with at most 2 preemptions, any number of reorderings and no spurious events\n",
                        "horizon of 10 ms", "--search-library", "where a long computation yields"}));
  const std::string unbounded = explore({}, "spin_lock");
  EXPECT_TRUE(mentions(unbounded, {"exit 0\n", "and any number of spurious events\n"}));
  EXPECT_FALSE(mentions(unbounded, {"where a long computation yields"}));
}

TEST_F(ExhaustiveCommand, ClaimsOnlyTheLevelsThatItFinished) {
  const std::string bounded = explore({"--reorderings", "1"}, "full_buffer");
  EXPECT_TRUE(
      mentions(bounded, {"exit 3\nINCONCLUSIVE: ", "at most 1 reordering", "did not finish, because a schedule"}));
  EXPECT_FALSE(mentions(bounded, {"exhaustive"}));
  EXPECT_TRUE(mentions(explore({}, "full_buffer"),
                       {"exit 0\n", "with at most 1 preemption, no reorderings and", "The next level, with "}));
}

TEST_F(ExhaustiveCommand, SavesAndRepeatsAFailureWithItsHorizon) {
  const std::string report = explore({"--spurious", "1", "--horizon", "40", "--save", "saved"}, "time_out");
  EXPECT_TRUE(mentions(report, {"exit 1\nFAILED: the program aborted"}));
  EXPECT_TRUE(mentions(run_printed(report, "repeat: "), {"exit 1\nFAILED: the program aborted"}));
  EXPECT_TRUE(mentions(fastlock({"replay", "saved"}), {"exit 1\n", "times out"}));
}

TEST_F(ExhaustiveCommand, AnAuditKeepsItsHorizon) {
  const std::string program = guest_path(guest_architectures().front(), "small");
  EXPECT_TRUE(mentions(fastlock({"audit", "--schedules", "100", "--horizon", "40", "--", program, "time_out"}),
                       {"exit 1\n", "does not pass with nothing weakened", "--horizon 40"}));
}

TEST_F(ExhaustiveCommand, NamesABadOption) {
  EXPECT_TRUE(mentions(explore({"--preemptions", "251"}, "spin_lock"), {"exit 2\n", "from 0 to 250, or all, not 251"}));
  EXPECT_TRUE(mentions(explore({"--keep-going"}, "spin_lock"), {"exit 2\n", "cannot be used with --exhaustive"}));
  EXPECT_TRUE(mentions(fastlock({"explore", "--spurious", "1", "--", "true"}), {"exit 2\n", "needs --exhaustive"}));
}

}  // namespace
}  // namespace fastlock::explorer
