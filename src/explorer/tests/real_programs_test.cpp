// Runs programs that use the kernel, libraries and files. The probes among them run on the real Linux and CPU too.
#include <sys/utsname.h>

#include "explorer/core/scripted_policy.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/search/search.hpp"
#include "explorer/tests/explorer_command.hpp"

namespace fastlock::explorer {
namespace {

std::string host_architecture() {
  utsname host{};
  uname(&host);
  return host.machine;
}

Strings cases_of(const std::string& program) {
  const std::string source = read_file(concat(FASTLOCK_EXPLORER_SOURCES "/tests/guests/", program, ".c"));
  Strings names;
  for (const std::string_view word : words(std::string_view(source).substr(source.find("\nMAIN(") + 6)))
    names.emplace_back(word.substr(5, word.find(')') - 5));
  return names;
}

class Probes : public ExplorerCommand, public ::testing::WithParamInterface<std::tuple<std::string, std::string>> {};
INSTANTIATE_TEST_SUITE_P(, Probes,
                         ::testing::Combine(::testing::ValuesIn(guest_architectures()),
                                            ::testing::Values("probe_threads", "probe_files", "probe_signals")),
                         [](const auto& each) {
                           return concat(std::get<0>(each.param), "_", std::get<1>(each.param));
                         });

TEST_P(Probes, PassInTheExplorerAsTheyDoOnLinux) {
  const auto& [architecture, name] = GetParam();
  const std::string program = guest_path(architecture, name);
  ASSERT_GT(cases_of(name).size(), 5U);
  for (const std::string& probe : cases_of(name)) {
    EXPECT_TRUE(mentions(fastlock({"explore", "--jobs", "1", "--schedules", "30", "--", program, probe}), {"exit 0\n"}))
        << probe;
    EXPECT_TRUE(fs::is_empty(in_scratch(""))) << probe;
    if (architecture != host_architecture()) continue;
    EXPECT_EQ(run({"sh", "-c", R"(mkdir own && (cd own && "$0" "$1") && rm -r own)", program, probe}), "exit 0\n")
        << probe;
  }
}

#ifdef __x86_64__
TEST_F(ExplorerCommand, ComputesWhatAnX86CpuDoes) {
  if (!contains(guest_architectures(), "x86_64") || !__builtin_cpu_supports("bmi2"))
    GTEST_SKIP() << "this needs an x86-64 host with BMI2";
  const Program program = load_program(guest_path("x86_64", "x86_instructions"));
  const Launch launch{&program, &program.isa->cpus.front(), {"x86_instructions"}, {}};
  ScriptedPolicy in_turn({});
  EXPECT_EQ("exit 0\n" + Machine(launch).run(in_turn).output, run({guest_path("x86_64", "x86_instructions")}));
}
#endif

TEST_F(ExplorerCommand, StoresTheRightMinimumAndMaximumOfEveryWidth) {
  std::vector<std::string> architectures = guest_architectures();
  std::erase(architectures, "x86_64");
  if (architectures.empty()) GTEST_SKIP() << "this needs a target for AArch64 or RISC-V";
  for (const std::string& architecture : architectures) {
    const Program program = load_program(guest_path(architecture, "extrema"));
    for (const char* name : {"in_start_up", "in_threads"}) {
      const Launch launch{&program, &program.isa->cpus.back(), {"extrema", name}, {}};
      ScriptedPolicy in_turn({});
      const Outcome outcome = Machine(launch).run(in_turn);
      EXPECT_EQ(outcome.ending.verdict, Verdict::passed) << architecture << " " << name << ": " << outcome.output;
    }
  }
}

class RealPrograms : public ExplorerCommand, public ::testing::WithParamInterface<std::string> {
 protected:
  std::string explore(const std::string& program, const std::string& name, Strings options = {}) const {
    options.insert(options.begin(), "explore");
    if (!contains(options, "--schedules")) options.insert(options.end(), {"--schedules", "600"});
    options.insert(options.end(), {"--", contains(program, "/") ? program : guest_path(GetParam(), program), name});
    return fastlock(options);
  }
};
INSTANTIATE_TEST_SUITE_P(, RealPrograms, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST_P(RealPrograms, GetFromTheKernelsLocksWhatLinuxGivesAndNoMore) {
  EXPECT_TRUE(mentions(explore("races", "message_through_pipe"), {"exit 0\n"}));
  EXPECT_TRUE(mentions(explore("races", "messages_through_timer_and_name", {"--schedules", "200"}), {"exit 0\n"}));
  EXPECT_TRUE(
      mentions(explore("races", "eventfd_as_fence"), {GetParam() == "x86_64" ? "exit 0\n" : "needs weak memory"}));
}

TEST_P(RealPrograms, MeetASignalAtAnyInstruction) {
  EXPECT_TRUE(
      mentions(explore("races", "signal_between_stores"), {"exit 1\n", "handles SIGUSR1", "change_halves (races.c:"}));
  for (const char* name : {"signal_in_increment", "timer_in_increment"})
    EXPECT_TRUE(mentions(explore("races", name), {"exit 1\n", "count == 2"})) << name;
  EXPECT_TRUE(mentions(explore("races", "signal_before_pause"), {"exit 1\n", "deadlock", "T1 sleeps in "}));
}

TEST_P(RealPrograms, ForkWhileAnotherThreadHoldsALock) {
  EXPECT_TRUE(mentions(explore("races", "fork_with_lock_held"), {"exit 1\n", "forks T3", "T3 waits on mutex"}));
  EXPECT_TRUE(mentions(explore("races", "fork_with_handlers", {"--schedules", "200"}), {"exit 0\n"}));
}

TEST_P(RealPrograms, FailIfTheySleepAndLookForEver) {
  EXPECT_TRUE(mentions(explore("races", "endless_sleepers"),
                       {"exit 1\n", "keeps sleeping and looking", "sleep_and_look (races.c:"}));
  EXPECT_TRUE(mentions(explore("races", "patient_sleepers", {"--schedules", "30"}), {"exit 0\n"}));
}

TEST_P(RealPrograms, AreNotTakenToHangWhileTheyWork) {
  for (const char* name : {"double_stores", "work_beside_clock_poller"})
    EXPECT_TRUE(mentions(explore("races", name, {"--schedules", "16"}), {"exit 0\n"})) << name;
}

TEST_P(RealPrograms, RunTheCodeThatMemoryHolds) {
  EXPECT_TRUE(mentions(explore("races", "patched_code"), {"exit 0\n"}));
}

TEST_P(RealPrograms, UseArmsPairsAndTags) {
  if (GetParam() != "aarch64") {
    EXPECT_TRUE(mentions(explore("endings", "tagged_store"), {"exit 1\n", "SIGSEGV"}));
    return;
  }
  EXPECT_TRUE(mentions(explore("races", "exclusive_pairs"), {"exit 0\n", "llsc and lse"}));
  EXPECT_TRUE(mentions(explore("races", "swapped_pairs"), {"exit 0\n", "`casp", "that CPU is left out"}));
  EXPECT_TRUE(mentions(explore("races", "torn_pair"), {"exit 1\n", "high == 2 * low"}));
  EXPECT_TRUE(mentions(explore("races", "tagged_pointers"), {"exit 0\n"}));
}

TEST_P(RealPrograms, BeginAndEndTheirSchedulesAtMarks) {
  EXPECT_TRUE(mentions(explore("races", "race_before_mark"),
                       {"exit 0\n", "no failure in 600 schedules", "nothing after it was run"}));
  const std::string report = explore("races", "race_after_mark", {"--jobs", "3", "--save", "saved"});
  EXPECT_TRUE(mentions(report, {"exit 1\n", "first == 2"}));
  EXPECT_TRUE(mentions(run_printed(report, "\nreplay: "), {"exit 1\n", "first == 2"}));
  EXPECT_TRUE(
      mentions(explore("races", "race_between_functions"), {"exit 1\n", "never called fastlock_explore_begin()"}));
  if (GetParam() != host_architecture()) return;
  EXPECT_EQ(run({guest_path(GetParam(), "races"), "marks_do_nothing"}), "exit 0\n");
}

TEST_P(RealPrograms, BeginTheirSchedulesAtASymbol) {
  EXPECT_TRUE(mentions(explore("races", "race_between_functions", {"--from", "after_the_race"}),
                       {"exit 0\n", "no failure in 600"}));
  const std::string report =
      explore("races", "race_between_functions", {"--from", "race_to_increment", "--save", "saved"});
  for (const char* label : {"\nrepeat: ", "\nreplay: "})
    EXPECT_TRUE(mentions(run_printed(report, label), {"exit 1\n", "first == 2"}));
  EXPECT_TRUE(
      mentions(explore("races", "race_between_functions", {"--from", "absent"}), {"exit 2\n", "never reached absent"}));
  EXPECT_TRUE(mentions(explore("races", "race_between_functions", {"--from", "exit"}),
                       {"exit 3\n", "threads had all ended before"}));
  EXPECT_TRUE(
      mentions(explore("races", "race_before_mark", {"--from", "absent"}), {"exit 1\n", "had not reached absent"}));
}

TEST_P(RealPrograms, LoadLibrariesWhoseLinesAreNamed) {
  EXPECT_TRUE(mentions(explore("plugin_user", "loaded_in_each_schedule", {"--schedules", "20"}), {"exit 0\n"}));
  EXPECT_TRUE(mentions(explore("plugin_user", "unlocked"),
                       {"exit 1\n", "to plugin_total in add_unlocked (plugin.c:", "pthread_join, called from"}));
  EXPECT_TRUE(
      mentions(explore("plugin_user", "locked", {"--sysroot", "."}), {"exit 2\n", "dynamic loader", "--sysroot"}));
  const std::string audit =
      fastlock({"audit", "--schedules", "300", "--", guest_path(GetParam(), "plugin_user"), "locked"});
  EXPECT_TRUE(mentions(audit, {"plugin.c:", "caught"}));
}

TEST_P(RealPrograms, DoNotFailForWhatTheLoaderLacks) {
  EXPECT_TRUE(mentions(explore("plugin_user", "bound_lazily", {"--schedules", "4"}),
                       {"exit 0\n", "LD_BIND_NOW=1, so it runs without"}));
  const std::string program = read_file(guest_path(GetParam(), "plugin_user"));
  write_file(in_scratch("orphan"), replace_all(program, "libc.so.6", "libX.so.6"));
  EXPECT_TRUE(mentions(explore("./orphan", "locked"), {"exit 2\n", "could not start", "libX.so.6", "--sysroot"}));
}

TEST_P(RealPrograms, ReadOnlyWhatIsSharedAndChangeNothing) {
  const ScratchDirectory elsewhere;
  const std::string secret = elsewhere.path() / "secret";
  write_file(secret, "hidden");
  write_file(in_scratch("here"), "shown");
  fs::create_directory(in_scratch("root"));
  fs::create_symlink(secret, in_scratch("link"));
  const auto use = [&](const std::string& file, Strings options = {}) {
    options.insert(options.end(), {"--sysroot", "root", "--env", "FILE=" + file});
    return explore("races", "use_file", options);
  };
  EXPECT_TRUE(mentions(use("here"), {"read shown; socket -1", "refused: a network socket"}));
  for (const std::string& way_out : {secret, std::string("link"), fs::relative(secret, in_scratch("")).string()})
    EXPECT_TRUE(mentions(use(way_out), {"read ; ", "refused: " + elsewhere.path().string(), "--share DIR"})) << way_out;
  EXPECT_TRUE(mentions(use("link", {"--share", elsewhere.path()}), {"read hidden; "}));
  EXPECT_EQ(read_file(in_scratch("here")) + read_file(secret), "shownhidden");
  EXPECT_FALSE(fs::exists(in_scratch("made")));
}

TEST_P(RealPrograms, ReplayOnlyWithTheFilesThatTheyRead) {
  const std::string name = "not \xff UTF-8";
  write_file(in_scratch(name), "first");
  explore("races", "use_file", {"--env", "FILE=" + name, "--save", "saved"});
  EXPECT_TRUE(mentions(fastlock({"replay", "saved"}), {"exit 1\n", "read first; "}));
  write_file(in_scratch(name), "other");
  EXPECT_TRUE(mentions(fastlock({"replay", "saved"}), {"exit 2\n", " UTF-8', which has changed"}));
  fs::remove(in_scratch(name));
  EXPECT_TRUE(mentions(fastlock({"replay", "saved"}), {"exit 2\n", "no longer there"}));
}

TEST_P(RealPrograms, ReplayFromAPackWithNothingElse) {
  fs::create_directory(in_scratch("bin"));
  for (const char* file : {"plugin_user", "plugin.so"})
    fs::copy_file(guest_path(GetParam(), file), in_scratch("bin") / file);
  const std::string report = explore("bin/plugin_user", "unlocked", {"--pack", "pack", "--save", "saved"});
  EXPECT_TRUE(mentions(report, {"exit 1\n", "packed: " + in_scratch("bin/plugin.so").string(), "libc.so.6 ("}));
  fs::rename(in_scratch("bin"), in_scratch("moved"));
  EXPECT_TRUE(
      mentions(fastlock({"replay", "saved", "--", "moved/plugin_user"}), {"exit 1\n", "add_unlocked (plugin.c:"}));
  fs::remove_all(in_scratch("moved"));
  EXPECT_TRUE(mentions(fastlock({"replay", "pack"}), {"exit 1\n", "add_unlocked (plugin.c:"}));

  std::string bytes = read_file(in_scratch("pack"));
  write_file(in_scratch("short"), bytes.substr(0, bytes.size() - 1));
  EXPECT_TRUE(mentions(fastlock({"replay", "short"}), {"exit 2\n", "cut off in "}));
  ++bytes.back();
  write_file(in_scratch("changed"), bytes);
  EXPECT_TRUE(mentions(fastlock({"replay", "changed"}), {"exit 2\n", "does not have its hash"}));
}

TEST_P(RealPrograms, CountSchedulesThatReachALimitAndGoOn) {
  EXPECT_TRUE(mentions(
      explore("endings", "runaway_steps", {"--max-instructions", "20000", "--schedules", "12"}),
      {"exit 3\n", "limit of 20000 instructions", "12 of 12 schedules reached a limit.", "--max-instructions 20000 "}));
  EXPECT_TRUE(mentions(explore("races", "touch_much_memory", {"--max-memory", "8", "--schedules", "2"}),
                       {"exit 3\n", "8 MiB of memory"}));
  EXPECT_TRUE(mentions(explore("endings", "runaway_steps", {"--seconds", "0.01", "--max-instructions", "1000000000"}),
                       {"exit 3\n", "schedules are long", "the time ran out before a schedule had ended"}));
}

TEST_P(RealPrograms, DoNotPassIfTheTimeEndsARunaway) {
  const Program program = load_program(guest_path(GetParam(), "races"));
  Launch launch{&program, &program.isa->cpus.front(), {"races", "rare_runaway"}, {}};
  launch.waits_for_mark = false;
  const SearchResult result = search(launch, {.budget = {.hard_seconds = 0}});
  EXPECT_GT(result.schedules, 0U);
  EXPECT_GT(result.runaway_steps, 1'000'000U);
  EXPECT_TRUE(mentions(explore("races", "ignored_timer", {"--max-instructions", "500000", "--schedules", "2"}),
                       {"exit 3\n", "limit of 500000"}));
}

class GoogleTestProgram : public ExplorerCommand {
 protected:
  std::string explore(Strings options, const Strings& arguments = {}) const {
    options.insert(options.begin(), {"explore", "--schedules", "20"});
    options.insert(options.end(), {"--", FASTLOCK_GOOGLE_TESTS});
    options.insert(options.end(), arguments.begin(), arguments.end());
    return fastlock(options);
  }
};

TEST_F(GoogleTestProgram, GetsAVerdictForEachTest) {
  const std::string report = explore({"--gtest", "--out", "out"});
  EXPECT_TRUE(
      mentions(report, {"exit 1\n", "Each/Sums.AreAtomic/0: passed\n", "Racy.Sum: failed\n",
                        "PlainDeathTest.Aborts: not applicable\n", "3 tests: 1 passed, 1 failed, 1 not applicable\n"}));
  EXPECT_TRUE(mentions(run_printed(report, "\nrepeat: "), {"exit 1\n", "Racy.Sum"}));
  EXPECT_TRUE(
      mentions(read_file(in_scratch("out/junit.xml")), {R"(tests="3" failures="1")", "&#60;lost &#38; gone&#62;"}));
  const std::string merged = fastlock({"report", "out"});
  EXPECT_TRUE(mentions(merged, {"exit 1\n", "1 passed, 1 failed", " explorer "}));
  const std::size_t start = merged.find("saved: ") + 7;
  EXPECT_TRUE(mentions(fastlock({"replay", merged.substr(start, merged.find('\n', start) - start)}),
                       {"exit 1\n", "lost & gone"}));
}

TEST_F(GoogleTestProgram, WritesItsOwnReportToMemory) {
  EXPECT_TRUE(mentions(fastlock({"explore", "--schedules", "2", "--", FASTLOCK_GOOGLE_TESTS, "--gtest_filter=Each*",
                                 "--gtest_output=xml:own.xml"}),
                       {"exit 0\n"}));
  EXPECT_FALSE(fs::exists(in_scratch("own.xml")));
}

TEST_F(GoogleTestProgram, NeverPassesWithNothingSearched) {
  EXPECT_TRUE(mentions(explore({"--gtest"}, {"--gtest_filter=Absent.*"}), {"exit 2\n", "the filter matches none"}));
  EXPECT_TRUE(mentions(explore({"--gtest"}, {"--gtest_filter=Plain*"}), {"exit 3\n", "1 test: 1 not applicable"}));
  write_file(in_scratch("file"), "");
  EXPECT_TRUE(mentions(explore({"--out", "file/out"}), {"exit 2\n", "cannot write the results to file/out"}));
}

TEST_F(GoogleTestProgram, PrintsOneTraceForTestsThatShareACause) {
  const std::string report =
      explore({"--gtest"}, {"--gtest_filter=*Twins.*:Racy.Sum", "--gtest_also_run_disabled_tests"});
  EXPECT_TRUE(mentions(report, {"exit 1\n", "3 tests: 3 failed"}));
  const std::size_t second = report.find("Twins.Second: failed");
  ASSERT_NE(second, std::string::npos);
  EXPECT_FALSE(mentions(report.substr(0, second), {"\nLike "}));
  EXPECT_TRUE(mentions(report.substr(second), {"\nLike DISABLED_Twins.First, it has ", "\nrepeat: "}));
  EXPECT_FALSE(mentions(report.substr(second), {"| where"}));
}

TEST_F(GoogleTestProgram, FailsThoughItsCheckGoesOnToTheEndMark) {
  EXPECT_TRUE(mentions(explore({}, {"--gtest_filter=Marked.*", "--gtest_also_run_disabled_tests"}),
                       {"exit 1\n", "Which is: 1"}));
}

TEST_F(GoogleTestProgram, RunsFromAScriptsFirstLine) {
  write_file(in_scratch("script"), concat("#!/usr/bin/env ", FASTLOCK_GOOGLE_TESTS, " --gtest_filter=Racy.*\r\n"));
  EXPECT_TRUE(mentions(fastlock({"explore", "--", "script"}), {"exit 1\n", "lost & gone"}));
}

}  // namespace
}  // namespace fastlock::explorer
