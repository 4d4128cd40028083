// The commands that need a real compiler, emulator and debugger, on each target of this build that has no sanitizer.
#include "cli/tests/sample_tree.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/selection.hpp"
#include "runner/run/evidence.hpp"

namespace fastlock::cli {
namespace {

// One target for each CPU.
class RealTargets : public ::testing::Test {
 protected:
  RealTargets() {
    for (const auto& target : tree.targets) {
      if (target.configured && target.sanitizers.empty()) targets.emplace(target.cpu, target);
    }
    EXPECT_FALSE(targets.empty()) << "these tests need a target without a sanitizer in FASTLOCK_TARGETS";
  }

  Captured fastlock(Strings arguments) const {
    arguments.insert(arguments.begin(), tree.root / "bin/fastlock");
    return runner::capture({arguments});
  }

  runner::Tree tree = runner::read_tree(build_directory());
  std::map<std::string, runner::Target> targets;
};

TEST_F(RealTargets, DebugStopsInATestWithSymbolsAndTheExtension) {
  for (const auto& [cpu, target] : targets) {
    EXPECT_TRUE(ended(fastlock({"debug", target.name + ".heavy.Stress.guarded_increment", "--", "-batch", "-ex",
                                "break stress::add_one", "-ex", target.emulator.empty() ? "run" : "continue", "-ex",
                                "backtrace", "-ex", "fastlock dump"}),
                      0, {"#0 stress::add_one (value=", "lock_under_test.cpp:", "fastlock thread dump"}));
  }
  EXPECT_TRUE(ended(fastlock({"debug", "no.such.test"}), 2, {"no test has the name 'no.such.test'"}));
}

TEST_F(RealTargets, EverySubcommandHasHelpWithAnExampleOfItsOwnOptions) {
  const std::string list = fastlock({"help"}).output;
  ASSERT_TRUE(holds(list, {"\n  explore ", "\n  test "}));
  for (const auto& entry : split_lines(list.substr(0, list.find("Examples:")))) {
    if (!entry.starts_with("  ") || entry.starts_with("   ")) continue;
    const std::string name(words(entry).at(0));
    const auto help = fastlock({"help", name});
    ASSERT_TRUE(ended(help, 0, {"Usage: fastlock " + name, "\nExamples:\n # "}));
    const std::string example = line_after("  fastlock " + name, help.output);
    for (const auto word : words(std::string_view(example).substr(0, example.find(" -- ")))) {
      EXPECT_TRUE(!word.starts_with("--") || contains(help.output, concat("\n  ", word, ' '))) << word;
    }
  }
  EXPECT_TRUE(ended(fastlock({"explore", "--shedules", "5", "--", "true"}), 2, {"Did you mean '--schedules'?"}));
}

TEST_F(RealTargets, AHangLeavesItsThreadDumpAndBacktraces) {
  const ScratchDirectory out;
  const runner::EvidenceStore store(out.path(), "run");
  const auto tests = runner::list_tests(tree);
  for (const auto& [cpu, target] : targets) {
    const auto test = std::ranges::find(tests, target.name + ".heavy.Stress.two_entrants", &runner::Test::name);
    ASSERT_NE(test, tests.end());
    auto command = test->command;
    command.directory.clear();  // A supervisor shares its test's directory, and looks for QEMU's core there.
    command.arguments.insert(command.arguments.end(), {"--seconds", "600"});
    std::string output;
    runner::Process process(command, [&](std::string_view text) { output += text; });
    // Three actors and the watchdog, and QEMU has a thread of its own.
    const auto last_thread = concat("\nThreads:\t", target.emulator.empty() ? 4 : 5, '\n');
    while (!contains(read_file(concat("/proc/", process.pid(), "/status")), last_thread)) {
      ASSERT_FALSE(process.wait_for(Seconds(0.01))) << output;
    }

    const auto request = store.request_for(*test, tree);
    runner::examine_hang(process, output, request);
    EXPECT_TRUE(contains(read_file(request.directory / "thread-dump.txt"), "stack of thread")) << output;
    const auto backtraces = read_file(request.directory / "backtraces.txt");
    EXPECT_TRUE(contains(backtraces, "stress/harness/sampler.cpp:")) << backtraces;
    EXPECT_EQ(fs::exists(request.directory / "core"), cpu != "riscv64" || target.emulator.empty()) << backtraces;
  }
}

TEST_F(RealTargets, TheExploreCommandOfAControlFindsItsRace) {
  const auto target = std::ranges::find_if(targets, [](const auto& entry) { return entry.second.explorable; });
  if (target == targets.end()) GTEST_SKIP() << "the explorer runs no target of this build";
  const auto test = runner::find_test(tree, target->second.name + ".heavy.Stress.unguarded_increment");
  const ScratchDirectory here;
  const auto command = runner::explore_command(tree.root / "bin/fastlock", test, tree);
  EXPECT_TRUE(ended(runner::capture({{"sh", "-c", command}, {}, here.path()}), 1, {"an update is lost", "\nreplay: "}));
}

// Either actor of configure_race may win, and no single schedule shows both.
TEST_F(RealTargets, ASearchIsInconclusiveUntilItHasSeenEveryInterestingRow) {
  const auto target = std::ranges::find_if(targets, [](const auto& entry) { return entry.second.explorable; });
  if (target == targets.end()) GTEST_SKIP() << "the explorer runs no target of this build";
  const auto search = [&](const std::string& patience) {
    return fastlock({"explore", "--schedules", "1", "--patience", patience, "--",
                     tree.root / target->second.directory / "bin/stress", "configure_race", "--once"});
  };
  EXPECT_TRUE(ended(search("1"), 3, {"an expected outcome never came: the "}));
  EXPECT_TRUE(ended(search("1000"), 0, {": the first actor's options hold", ": the second actor's options hold"}));
}

// The runner reads the bounds from the explorer's words, so this holds the two together.
TEST_F(RealTargets, TheBoundsOfAnExhaustiveSearchReachTheResults) {
  const auto target = std::ranges::find_if(targets, [](const auto& entry) { return entry.second.explorable; });
  if (target == targets.end()) GTEST_SKIP() << "the explorer runs no target of this build";
  const ScratchDirectory out;
  EXPECT_TRUE(
      ended(fastlock({"explore", "--exhaustive", "--preemptions", "0", "--schedules", "50", "--out", out.path(), "--",
                      tree.root / target->second.directory / "bin/stress", "guarded_increment", "--once"}),
            0));
  EXPECT_TRUE(ended(fastlock({"report", out.path()}), 0, {" 0/all/0\n", "1 ok (1 exhaustive)"}));
  EXPECT_TRUE(ended(fastlock({"test", target->second.name + ".lightweight.Explore.guarded_increment", "--exhaustive",
                              "--preemptions", "0", "--reorderings", "2", "--spurious", "1"}),
                    0, {" 0/2/1\n"}));
}

TEST_F(RealTargets, TheDoctorPassesAWorkingTarget) {
  const auto& name = targets.begin()->second.name;
  EXPECT_TRUE(ended(fastlock({"doctor", "--target", name}), 0, {name + " ok built with"}));
}

TEST_F(RealTargets, EveryScenarioRunsOnce) {
  const auto selection = runner::select_tests(tree, {{targets.rbegin()->second.name}, {}, {"stress"}});
  for (auto test : selection.tests) {
    test.command.arguments.emplace_back("--once");
    const auto run = runner::capture(test.command);
    if (run.exit.succeeded()) continue;
    // Only a control's race is both interesting and a failure.
    const auto failure = line_after("FAILED: outcome ", run.output);
    EXPECT_TRUE(ended(run, 1, {"1 " + failure.substr(0, failure.find(')')) + ") interesting"})) << test.name;
  }
}

TEST_F(RealTargets, EveryTestNeedsMoreThanExitStatus0) {
  for (const auto& test : runner::list_tests(tree)) {
    EXPECT_TRUE(!test.proof.empty() || test.is_control()) << test.name;
    // Otherwise an emulator that only echoes its arguments would pass.
    EXPECT_TRUE(test.is_control() || !contains(join(test.command.arguments, " "), test.proof)) << test.name;
  }
}

TEST_F(RealTargets, TheStressProgramsHistogramReachesTheResults) {
  const ScratchDirectory out;
  const auto name = targets.begin()->second.name + ".heavy.Stress.guarded_increment";
  ASSERT_TRUE(ended(fastlock({"test", name, "--seed", "41", "--out", out.path()}), 0));
  const auto test = runner::read_results_file(out.path() / "results.json").tests.at(0);
  EXPECT_EQ(test.histogram.value_or(runner::Histogram{}).seed, 41U);
}

}  // namespace
}  // namespace fastlock::cli
