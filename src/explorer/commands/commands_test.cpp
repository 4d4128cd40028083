// Runs fastlock explore, replay and litmus as a user does.
#include "base/files.hpp"
#include "explorer/tests/explorer_command.hpp"

namespace fastlock::explorer {
namespace {

class ExploreCommand : public ExplorerCommand, public ::testing::WithParamInterface<std::string> {
 protected:
  static std::string guest(const std::string& name) { return guest_path(GetParam(), name); }
  std::string explore(const std::string& program, const std::string& name, Strings options = {}) const {
    options.insert(options.begin(), "explore");
    options.insert(options.end(), {"--", guest(program), name});
    return fastlock(options);
  }
};
INSTANTIATE_TEST_SUITE_P(, ExploreCommand, ::testing::ValuesIn(guest_architectures()), parameter_name);

// "ordering.c:N" for the line of that file which holds `text`.
std::string line_of_ordering(std::string_view text) {
  const std::string source = read_file(FASTLOCK_EXPLORER_SOURCES "/tests/guests/ordering.c", limits::mebibyte);
  return concat("(ordering.c:", split(std::string_view(source).substr(0, source.find(text)), '\n').size(), ")");
}

std::string trace_in(const std::string& report) {
  const std::size_t start = report.find("\n\n");
  return report.substr(start, report.find("repeat: ") - start);
}

TEST_P(ExploreCommand, NamesTheLinesOfAMissingRelease) {
  const std::string report = explore("ordering", "spin_lock_without_release", {"--schedules", "1000"});
  if (GetParam() == "x86_64") {
    EXPECT_TRUE(mentions(report, {"exit 0\n", "no failure in 1000 schedules", "untried schedules may hold one"}));
    return;
  }
  const std::string function = " in increment_and_unlock_relaxed ";
  EXPECT_TRUE(
      mentions(report, {"exit 1\n", "| T1 ", "| T2 ", "check failed: counter == 2", "needs weak memory",
                        concat("load of counter", function, line_of_ordering("this load"), " read the old value 0"),
                        concat("store of 1 to counter", function, line_of_ordering("this store")),
                        concat("store of 0 to lock", function, line_of_ordering("this unlock"))}));
}

TEST_P(ExploreCommand, NamesTheLoadThatLacksAnAcquire) {
  const std::string report = explore("ordering", "control_dependency", {"--schedules", "1000"});
  EXPECT_TRUE(mentions(report, {GetParam() == "x86_64" ? "exit 0\n" : "Nothing kept it after T2's load of published"}));
}

TEST_P(ExploreCommand, ExplainsFailuresThatNeedNoWeakMemory) {
  EXPECT_TRUE(
      mentions(explore("ordering", "no_lock"), {"exit 1\n", "which overwrote it", "does not need weak memory"}));
  EXPECT_TRUE(mentions(explore("ordering", "no_lock_prefix"), {"exit 1\n", "does not need weak memory"}));
  EXPECT_TRUE(
      mentions(explore("endings", "lost_wake_up"), {"exit 1\n", "Cause: a lost wake-up", "store of 1 to flag"}));
  EXPECT_TRUE(mentions(explore("endings", "deadlock"), {"exit 1\n", "waits for left", "waits for right"}));
  EXPECT_TRUE(mentions(explore("endings", "spin_for_flag"), {"exit 1\n", "T0 spins in spin_for_flag", "is flag"}));
}

TEST_P(ExploreCommand, PrintsCommandsThatRepeatTheFailure) {
  const std::string copy = in_scratch("the user's $program");
  std::filesystem::copy_file(guest("ordering"), copy);
  const std::string report = fastlock(
      {"explore", "--seed", "5", "--save", "a b's.json", "--env", "A=$b c", "--", copy, "no_lock", "--jobs", "[x,y]"});
  ASSERT_TRUE(mentions(report, {"exit 1\n", " --jobs '[x,y]'\n"}));
  for (const char* label : {"\nrepeat: ", "\nreplay: "}) {
    const std::string again = run_printed(report, label);
    EXPECT_TRUE(mentions(again, {"exit 1\n"}));
    EXPECT_EQ(trace_in(again), trace_in(report));
  }

  std::filesystem::remove(copy);
  EXPECT_TRUE(mentions(fastlock({"replay", "a b's.json"}), {"exit 2\n", "give its path after --"}));
  EXPECT_EQ(trace_in(fastlock({"replay", "a b's.json", "--", guest("ordering")})), trace_in(report));
  EXPECT_TRUE(mentions(fastlock({"replay", "a b's.json", "--", guest("endings")}), {"exit 2\n", "different binary"}));
}

TEST_P(ExploreCommand, GroupsHangsByWhereTheirThreadsAreStuck) {
  explore("endings", "spin_for_flag", {"--out", "one"});
  explore("endings", "spin_for_flag", {"--out", "two", "--seed", "2"});
  explore("endings", "endless_polling", {"--out", "other"});
  EXPECT_TRUE(mentions(fastlock({"report", "one", "two", "other"}), {"exit 1\n", "\n1 more test has an ending at /"}));
}

TEST_P(ExploreCommand, ReplaysFromTheSavedProgramAfterARebuild) {
  for (const char* folder : {"build/bin", "run/test", "run/programs/bin"}) fs::create_directories(in_scratch(folder));
  fs::copy_file(guest("ordering"), in_scratch("build/bin/lock"));
  const std::string report = fastlock({"explore", "--save", "run/test/replay.json", "--", "build/bin/lock", "no_lock"});
  fs::rename(in_scratch("build/bin/lock"), in_scratch("run/programs/bin/lock"));
  fs::copy_file(guest("endings"), in_scratch("build/bin/lock"));
  EXPECT_TRUE(mentions(run_printed(report, "\nreplay: "), {"exit 1\n", trace_in(report)}));
  fs::rename(in_scratch("run/programs/bin/lock"), in_scratch("run/test/lock"));
  EXPECT_TRUE(mentions(run_printed(report, "\nreplay: "), {"exit 1\n", trace_in(report)}));
  fs::remove(in_scratch("run/test/lock"));
  EXPECT_TRUE(mentions(run_printed(report, "\nreplay: "), {"exit 2\n", "different binary"}));
}

TEST_F(ExplorerCommand, NeverSucceedsIfItsOutputIsLost) {
  EXPECT_TRUE(mentions(run({"sh", "-c", "\"$0\" litmus \"$1\" > /dev/full", FASTLOCK_PROGRAM,
                            concat(FASTLOCK_EXPLORER_SOURCES, "/litmus/tests/x86_64/x86_unlocked_add.litmus")}),
                       {"exit 2\n", "cannot write to standard output"}));
}

TEST_P(ExploreCommand, CountsFailuresAndKeepsToItsBudget) {
  EXPECT_TRUE(mentions(explore("ordering", "no_lock", {"--keep-going", "--schedules", "301"}),
                       {"exit 1\n", " failures in 301 schedules (abort: "}));
  EXPECT_TRUE(mentions(explore("ordering", "spin_lock", {"--keep-going", "--schedules", "7"}),
                       {"exit 0\n", "0 failures in 7 schedules"}));
  EXPECT_TRUE(mentions(explore("ordering", "spin_lock", {"--seconds", "0.1"}), {"exit 0\n", "the budget is spent"}));
}

TEST_P(ExploreCommand, ExplainsAFailureUnlessItIsKnown) {
  const std::string known = explore("ordering", "no_lock", {"--known", "check failed"});
  EXPECT_TRUE(
      mentions(known, {"exit 1\n", "FAILED: the program aborted", "so it is not explained: check failed", "repeat: "}));
  EXPECT_FALSE(contains(known, "Cause: ")) << known;
  EXPECT_TRUE(mentions(explore("ordering", "no_lock", {"--known", "deadlock"}), {"exit 1\n", "Cause: "}));
}

TEST_P(ExploreCommand, KeepsTheFailuresThatCameBeforeWhatItCannotRun) {
  EXPECT_TRUE(mentions(explore("endings", "fails_before_unknown_call", {"--keep-going"}),
                       {"exit 1\n", "system call acct", "model ended at schedule ", "check failed: unset != 6"}));
  if (GetParam() != "aarch64") return;
  EXPECT_TRUE(mentions(explore("endings", "fails_before_lse", {"--keep-going", "--schedules", "1000"}),
                       {"exit 1\n", "(Armv8, llsc) model ended at schedule ", " --cpu llsc --keep-going "}));
}

TEST_P(ExploreCommand, IsInconclusiveUntilEveryExpectedOutcomeIsSeen) {
  EXPECT_TRUE(mentions(explore("endings", "reaches_its_window", {"--schedules", "300"}),
                       {"exit 0\n", " schedules: halfway\n", " schedules: outside\n", "no failure in 300 schedules"}));
  EXPECT_TRUE(
      mentions(explore("endings", "reaches_its_window", {"--schedules", "1"}), {"exit 3\n", "came: halfway\n"}));
  EXPECT_TRUE(
      mentions(explore("endings", "reaches_its_window", {"--schedules", "1", "--patience", "300"}), {"exit 0\n"}));
  EXPECT_TRUE(mentions(explore("endings", "misses_its_window", {"--schedules", "100", "--patience", "3"}),
                       {"exit 3\n", "outcome in 0 schedules: \\x1b[31mnever\n", "INCONCLUSIVE: in 300 schedules",
                        "never came: \\x1b[31mnever\n"}));
}

TEST_P(ExploreCommand, GivesTheGuestItsEnvironmentAndNothingOfTheHost) {
  EXPECT_TRUE(mentions(explore("runtime", "environment"), {"exit 1\n", "GREETING is not set"}));
  EXPECT_TRUE(mentions(explore("runtime", "environment", {"--env", "GREETING=hi"}), {"exit 0\n", "started no thread"}));
  const std::string report = explore("runtime", "surroundings", {"--schedules", "4"});
  EXPECT_TRUE(mentions(report, {"exit 0\n"}));
  EXPECT_FALSE(mentions(report, {"captured"}));
  EXPECT_TRUE(std::filesystem::is_empty(in_scratch("")));
}

TEST_P(ExploreCommand, ExitsWith2Or3WhenItCannotGiveAVerdict) {
  EXPECT_TRUE(mentions(explore("endings", "unknown_call"), {"exit 2\n", "system call acct"}));
  EXPECT_TRUE(mentions(explore("endings", "runaway_output", {"--save", "saved"}), {"exit 3\n", "INCONCLUSIVE"}));
  EXPECT_TRUE(mentions(fastlock({"replay", "saved"}), {"exit 3\n", "1 MiB of output"}));
  EXPECT_TRUE(mentions(explore("endings", "trap", {"--save", "missing/saved"}), {"exit 2\n", "cannot save"}));
  EXPECT_TRUE(mentions(explore("endings", "trap", {"--cpu", "z80"}), {"exit 2\n", "--cpu"}));
}

TEST_P(ExploreCommand, HasWhatIsParticularToTheArchitecture) {
  if (GetParam() == "riscv64") {
    EXPECT_TRUE(mentions(explore("endings", "trap"), {"fast bins are off"}));
    EXPECT_FALSE(mentions(explore("endings", "trap", {"--env", "GLIBC_TUNABLES="}), {"fast bins"}));
    return;
  }
  EXPECT_TRUE(mentions(explore("static_pie", "thread_locals", {"--schedules", "50"}), {"exit 0\n", "50 schedules"}));
  EXPECT_TRUE(mentions(explore("static_pie", "environment"), {"exit 1\n", "environment (runtime.c:"}));
  if (GetParam() != "aarch64") return;
  EXPECT_TRUE(mentions(explore("ordering", "spin_lock", {"--schedules", "2"}), {"exit 0\n", "llsc and lse"}));
  EXPECT_TRUE(mentions(explore("endings", "lse_instruction"), {"exit 0\n", "that CPU is left out", "(Armv8, lse)"}));
  EXPECT_TRUE(mentions(explore("endings", "lse_instruction", {"--cpu", "llsc"}), {"exit 2\n", "`stadd"}));
}

TEST_F(ExplorerCommand, NamesTheCauseOfBadUsage) {
  EXPECT_TRUE(mentions(fastlock({"explore"}), {"exit 2\n", "needs a program"}));
  EXPECT_TRUE(mentions(fastlock({"explore", "--schedules", "0", "--", "a"}), {"exit 2\n", "--schedules"}));
  EXPECT_TRUE(mentions(fastlock({"explore", "--env", "A", "--", "a"}), {"exit 2\n", "NAME=VALUE"}));
  EXPECT_TRUE(mentions(fastlock({"explore", "--", "absent"}), {"exit 2\n", "cannot read absent"}));
  EXPECT_TRUE(mentions(fastlock({"explore", "--", "."}), {"exit 2\n", "directory"}));
  EXPECT_TRUE(mentions(fastlock({"replay", "/dev/zero"}), {"exit 2\n", "not a regular file"}));
  EXPECT_TRUE(mentions(fastlock({"litmus"}), {"exit 2\n", "FILE"}));
}

TEST_F(ExplorerCommand, LitmusFailsOnlyOnAStateThatTheLogForbids) {
  const std::string test = FASTLOCK_EXPLORER_SOURCES "/litmus/tests/x86_64/x86_unlocked_add.litmus";
  write_file(in_scratch("wide.log"), "Test x86_unlocked_add Allowed\nStates 3\n[sum]=1;\n[sum]=2;\n[sum]=3;\n");
  write_file(in_scratch("narrow.log"), "Test x86_unlocked_add Allowed\nStates 1\n[sum]=2;\n");
  write_file(in_scratch("other.log"), "Test other Allowed\nStates 1\n[sum]=2;\n");
  write_file(in_scratch("bad.litmus"), "X86_64 bad\n{\n7 }\n");
  EXPECT_TRUE(mentions(fastlock({"litmus", "--against", "wide.log", test}), {"exit 0\n", "2 of 3 allowed states"}));
  EXPECT_TRUE(mentions(fastlock({"litmus", "--against", "narrow.log", test}),
                       {"exit 1\n", "Forbidden x86_unlocked_add [sum]=1;"}));
  EXPECT_TRUE(
      mentions(fastlock({"litmus", "--against", "other.log", test}), {"exit 2\n", "has no test x86_unlocked_add"}));
  EXPECT_TRUE(mentions(fastlock({"litmus", "bad.litmus", test}),
                       {"exit 2\n", "bad.litmus: line 3: ", "Observation x86_unlocked_add"}));
}

}  // namespace
}  // namespace fastlock::explorer
