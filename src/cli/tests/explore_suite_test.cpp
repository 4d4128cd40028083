// The suite `explore` and the explore command of a stress failure, end to end, with a script in place of the explorer.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

// The explorer runs `near-far`, and not `near`.
class ExploreSuite : public SampleTree {
 protected:
  ExploreSuite() {
    edit("matrix.json", R"("light", "heavy")", R"("light")");
    edit("matrix.json", R"("hash", "wait")", R"("stress", "explore")");
    edit("matrix.json", R"("directory": "targets/far")",
         R"("directory": "targets/far", "explorable": true, "explored": ["light"], "atomics": "lse")");
    write_script("bin/fastlock-explorer", R"(
      echo "$@"
      echo "$@" >> searches
      [ "$1" != replay ] || exec cat "$2"
      while [ "$1" != -- ]; do case $1 in --save) save=$2;; --seed) seed=$2;; esac; shift; done
      [ "$3" != rare ] || [ $((seed % 4)) = 3 ] || exit 0
      [ "$3" != calm ] || exit 0
      [ "$3" != endless ] || { echo 'INCONCLUSIVE: too many steps'; exit 3; }
      case $3 in *lock) echo "FAILED: $3: no thread can go on"; exit 1;; esac
      printf 'FAILED: a stale load\n  T1 | load x -> 0 OLD\n'
      [ ! -e "$3.json" ] || cp "$3.json" "$FASTLOCK_EXPLANATION"
      [ -z "$save" ] || echo schedule$seed > "$save"
      exit 1)");
    for (const std::string build : {"near", "far"})
      write_script("targets/" + build + "/stress", "test $1 = calm  # Built for " + build);
    add_stress("calm");
    add_explored("calm");
  }

  void add_stress(const std::string& scenario) {
    const std::string environment = R"(ENVIRONMENT "FASTLOCK_MODE=light;OTHER=1")";
    add_command("near.light.stress." + scenario, {root() / "targets/near/stress", scenario}, environment);
    add_command("near-far.light.stress." + scenario, {"env", far_program(), scenario}, environment);
  }

  void add_explored(const std::string& scenario, const std::string& properties = "") {
    add_command("near-far.light.explore." + scenario,
                {root() / "bin/fastlock", "explore", "--env", "FASTLOCK_MODE=light", "--schedules", "200", "--",
                 far_program(), scenario},
                properties);
  }

  // A failure whose only event is named after its scenario.
  void add_explained(const std::string& scenario, const Strings& blamed, const std::string& ending_place) {
    add_explored(scenario);
    const Explanation explanation{"Cause: <b>", blamed, ending_place, "", {}, {{"f"}}, {{0, "event of " + scenario}}};
    write_file(root() / (scenario + ".json"), explanation_text(explanation));
  }

  // Runs a test on real threads that notes the time which it is given, and returns that.
  std::string time_given(const std::string& name, Strings arguments) {
    fs::remove(root() / "limit");
    arguments.insert(arguments.begin(), {"test", name});
    fastlock(arguments);
    return read("limit");
  }

  std::string far_program() const { return root() / "targets/far/stress"; }
};

TEST_F(ExploreSuite, WithoutTheExplorersLibrariesTheRestRunsAndSaysSo) {
  edit("matrix.json", R"("version": 1,)", R"("version": 1, "explorer_lacks": "Unicorn 2",)");
  EXPECT_TRUE(
      ended(fastlock({"test"}), 0,
            {"near-far light QEMU 1 ok barriers unchecked\n", "the explorer, which needs Unicorn 2\n", "\n2 passed"}));
  EXPECT_TRUE(
      ended(fastlock({"test", "--suite", "explore"}), 2, {"the explorer is not built, because it needs Unicorn 2"}));
  EXPECT_FALSE(fs::exists(root() / "searches"));
}

TEST_F(ExploreSuite, SaysWhereBarriersAreUnchecked) {
  const Strings table{"ran stress explore\nnear light native 1 ok barriers unchecked\nnear-far light QEMU 1 ok 1 ok\n"};
  EXPECT_TRUE(ended(fastlock({"test", "--out", "part"}), 0, table));
  EXPECT_TRUE(ended(fastlock({"report", "part", "--out", "all"}), 0, table));
  EXPECT_TRUE(holds(read("all/report.html"), {R"(<td class="open">barriers unchecked</td>)"}));
  EXPECT_TRUE(ended(fastlock({"test", "--suite", "explore"}), 0, {"barriers unchecked: near.light\n"}));
  EXPECT_TRUE(
      ended(fastlock({"test", "--suite", "explore", "--target", "near"}), 2, {"the explorer does not run near.light"}));
}

TEST_F(ExploreSuite, NeedsTestsWhereTheExplorerRuns) {
  edit("matrix.json", R"("directory": "targets/near")", R"("directory": "targets/near", "explored": ["light"])");
  EXPECT_TRUE(ended(fastlock({"test"}), 2, {"no tests for target near, mode light, suite explore"}));
}

TEST_F(ExploreSuite, ReportsAFailureWithItsTraceReplayFileAndProgram) {
  add_explored("racy");
  const Strings parts{"FAILED near-far.light.explore.racy: a stale load", "0 OLD", "explore.racy/replay.json"};
  const auto run = fastlock({"test", "--suite", "explore", "--out", "part"});
  EXPECT_TRUE(ended(run, 1, parts));
  EXPECT_TRUE(ended(shell(line_after("repeat: ", run.output)), 1, {"0 OLD"}));
  ASSERT_TRUE(ended(fastlock({"report", "part", "--out", "all"}), 1, parts));
  const auto evidence = results("all").tests.at(1).evidence;
  ASSERT_EQ(evidence.size(), 2U);
  EXPECT_EQ(read("all/" + evidence[0]), "schedule\n");
  EXPECT_EQ(read("all/" + evidence[1]), read(far_program()));
  EXPECT_TRUE(holds(read("all/junit.xml"), {parts[0], parts[1], "saved: " + evidence[0]}));
  EXPECT_TRUE(holds(read("all/report.html"), {parts[0], parts[1], "href=\"" + evidence[0], "in the explorer on "}));
}

TEST_F(ExploreSuite, ShowsOneTraceForEachCause) {
  add_explained("a", {"lock.c:1", "lock.c:2"}, "test.c:7");
  add_explained("b", {"lock.c:1"}, "test.c:7");
  add_explained("c", {}, "test.c:7");
  add_explained("d", {"lock.c:2", "lock.c:1"}, "test.c:8");
  add_explained("e", {}, "test.c:7");
  for (const char* unknown : {"f", "g"}) add_explained(unknown, {}, "");
  const auto check = [](const Captured& run) {
    const std::string next = ". To see the trace of one, repeat it:\nFAILED near-far.light.explore.";
    EXPECT_TRUE(ended(run, 1,
                      {"1 more test has a cause at lock.c:1, lock.c:2" + next + "d: a stale load\n repeat: ",
                       "1 more test has an ending at test.c:7" + next + "e: ", "\n1 passed, 7 failed\n"}));
    EXPECT_EQ(std::ranges::count(split_lines(run.output), "  | FAILED: a stale load"), 5);
  };
  check(fastlock({"test", "--suite", "explore"}));
  for (const std::string part : {"1", "2"})
    fastlock({"test", "--suite", "explore", "--shard", part + "/2", "--out", part});
  check(fastlock({"report", "1", "2", "--out", "all"}));

  const auto page = read("all/report.html");
  EXPECT_TRUE(holds(page, {"Cause: &#60;b&#62;", "event of a", "event of b", "event of c", "event of f", "event of g",
                           "test near-far.light.explore.d<", "explore.d/replay.json"}));
  EXPECT_FALSE(contains(page, "event of d") || contains(page, "event of e"));
  EXPECT_TRUE(holds(read("all/junit.xml"), {R"(tests="8" failures="7")"}));
}

TEST_F(ExploreSuite, KeepsAFailureWhoseExplanationIsDamaged) {
  add_explained("racy", {}, "");
  ASSERT_TRUE(ended(fastlock({"test", "--suite", "explore", "--out", "out"}), 1));
  const auto whole = read("out/results.json");
  for (const char* damage : {R"("place": 1)", R"("place": -1)", R"("place": 0, "missed": 0)", R"("place": "f")"}) {
    write_file(root() / "out/results.json", replace_all(whole, R"("place": 0)", damage));
    EXPECT_TRUE(ended(fastlock({"report", "out"}), 2, {"out/results.json"}));
  }
  write_file(root() / "racy.json", "{");
  EXPECT_TRUE(ended(fastlock({"test", "--suite", "explore"}), 1, {"0 OLD", "cannot draw this failure"}));
}

TEST_F(ExploreSuite, LeavesNoEvidenceOfAPassOrAControl) {
  add_explored("control", "PASS_REGULAR_EXPRESSION stale");
  EXPECT_TRUE(ended(fastlock({"test", "--suite", "explore", "--out", "out"}), 0, {"\n2 passed"}));
  EXPECT_FALSE(fs::exists(root() / "out/evidence"));
}

TEST_F(ExploreSuite, IsInconclusiveAtALimit) {
  add_explored("endless");
  EXPECT_TRUE(ended(fastlock({"test", "--suite", "explore"}), 3, {"explore.endless: too many steps"}));
}

TEST_F(ExploreSuite, StillSearchesIfItsEvidenceCannotBeSaved) {
  add_explored("racy");
  write_file(root() / "out/evidence", "in the way");
  EXPECT_TRUE(ended(fastlock({"test", "--suite", "explore", "--out", "out"}), 1,
                    {"0 OLD", "could not save the evidence", "\n1 passed, 1 failed\n"}));
}

TEST_F(ExploreSuite, IsOfferedForEveryStressFailure) {
  add_stress("racy");
  const auto searched = " --env FASTLOCK_MODE=light -- " + far_program() + " racy --once\n";
  // The explorer cannot run the binary of `near`, so it gets that of `near-far`.
  for (const char* target : {"near-far", "near"}) {
    const auto run = fastlock({"stress", "--target", target, "--out", "out"});
    EXPECT_TRUE(ended(shell(line_after("explore: ", run.output)), 1, {"--save race.json --cpu lse" + searched}));
  }
  ASSERT_TRUE(ended(fastlock({"report", "out", "--out", "all"}), 1, {"\nexplore: "}));
  for (const char* file : {"all/junit.xml", "all/report.html"}) EXPECT_TRUE(holds(read(file), {" racy --once"}));
}

TEST_F(ExploreSuite, IsOfferedTheFailingBinaryWheneverItCanRunIt) {
  add_stress("racy");
  edit("matrix.json", R"("directory": "targets/near")", R"("directory": "targets/near", "explorable": true)");
  EXPECT_TRUE(holds(line_after("explore: ", fastlock({"test", "near.light.stress.racy"}).output), {"/near/stress"}));
}

TEST_F(ExploreSuite, IsDebuggedOnRealThreadsIfTheSearchFindsNoFailure) {
  edit("matrix.json", R"(["tools/qemu-sample"])", "[]");
  write_script("tools/gdb-multiarch", "echo \"$@\"");
  EXPECT_TRUE(ended(shell("PATH=$PWD/tools:$PATH bin/fastlock debug near-far.light.explore.calm"), 0,
                    {"found no failing schedule", "--args " + far_program() + " calm\n"}));
}

TEST_F(ExploreSuite, IsDebuggedAtTheFailureThatTheSearchFinds) {
  add_explored("racy");
  write_script("tools/gdb-multiarch", "exit 9");
  EXPECT_TRUE(ended(shell("PATH=$PWD/tools:$PATH TMPDIR=$PWD bin/fastlock debug near-far.light.explore.racy -- -batch"),
                    0, {"FAILED: a stale load", "schedule.json --gdb -- ", " -batch\nschedule\n"}));
}

TEST_F(ExploreSuite, IsInstalledButNotBundled) {
  ASSERT_TRUE(ended(fastlock({"bundle", "--target", "near-far", "--out", "b.tar.gz"}), 0));
  const auto list = shell("tar -xOzf b.tar.gz fastlock-near-far/tests.sh").output;
  EXPECT_TRUE(holds(list, {"stress.calm"}));
  EXPECT_FALSE(contains(list, "explore.calm"));
  ASSERT_TRUE(ended(fastlock({"install-matrix", "prefix"}), 0));
  ASSERT_TRUE(ended(shell("mv bin prefix && mv prefix moved && rm -r targets"), 0));
  EXPECT_TRUE(ended(shell("moved/bin/fastlock test --suite explore"), 0, {"\n1 passed"}));
}

TEST_F(ExploreSuite, TakesASeedAndABudgetButNeverCutsThatOfAControl) {
  add_explored("control", "PASS_REGULAR_EXPRESSION stale");
  const auto search = [&](const std::string& options, const std::string& scenario) {
    return options + " -- " + far_program() + " " + scenario + "\n";
  };
  ASSERT_TRUE(ended(fastlock({"test", "--suite", "explore", "--seed", "9", "--schedules", "5"}), 0, {"\n2 passed"}));
  ASSERT_TRUE(ended(fastlock({"test", "--suite", "explore", "--schedules", "900", "--out", "out"}), 0));
  EXPECT_TRUE(holds(read("searches"), {search("light --schedules 5 --seed 9", "calm"),
                                       search("light --schedules 200 --seed 9", "control"), "--schedules 900 --save"}));
  EXPECT_EQ(results("out").runs.at(0).schedules, 900U);
  EXPECT_TRUE(ended(fastlock({"test", "--schedules", "0"}), 2, {"--schedules needs"}));
}

TEST_F(ExploreSuite, GivesALargerBudgetMoreTime) {
  add_explored("slow", "TIMEOUT 0.001");
  EXPECT_TRUE(ended(fastlock({"test", "near-far.light.explore.slow", "--schedules", "20000000"}), 1, {"FAILED near"}));
}

TEST_F(ExploreSuite, GivesALargerBudgetNoMoreThanTheTimeout) {
  add_command("near-far.light.explore.slow", {"sh", "-c", "exec sleep 600", "--schedules", "1", "--", far_program()});
  EXPECT_TRUE(ended(fastlock({"test", "slow", "--schedules", "1000000", "--timeout", "0.1"}), 1, {"HUNG near-far"}));
}

TEST_F(ExploreSuite, RunsFirstSoThatAHangCostsNoWait) {
  add_test("near-far.heavy.stress.first_by_name", "touch started; exec sleep 600");
  edit("matrix.json", R"("modes": ["light"])", R"("modes": ["light", "heavy"])");
  add_explored("deadlock");
  add_explored("later");
  EXPECT_TRUE(ended(fastlock({"test", "near-far", "--fail-fast", "--jobs", "1", "--out", "out"}), 1,
                    {"explore.deadlock: deadlock: ", "\n1 passed, 1 failed, 3 unfinished\n"}));
  EXPECT_FALSE(fs::exists(root() / "started"));
  EXPECT_FALSE(fs::exists(root() / "out/evidence" / results("out").runs.at(0).id / "near-far.light.explore.later"));
}

TEST_F(ExploreSuite, ShortensTheWaitForAHangThatItHasShown) {
  add_explored("livelock");
  add_test("near.light.stress.hangs", "exec sleep 600", "TIMEOUT 1");
  EXPECT_TRUE(ended(fastlock({"test", "livelock", "hangs"}), 1,
                    {"HUNG near.light.stress.hangs: still running after ",
                     " s (it had a tenth of its time, because near-far.light.explore.livelock hangs)\n"}));
}

TEST_F(ExploreSuite, ShortensTheWaitOnlyAfterAHangInTheSameMode) {
  edit("matrix.json", R"("modes": ["light"])", R"("modes": ["light", "heavy"])");
  for (const std::string mode : {"light", "heavy"}) {
    add_test("near." + mode + ".stress.notes", "echo $FASTLOCK_TEST_TIMEOUT > limit",
             "TIMEOUT 900 ENVIRONMENT FASTLOCK_TEST_TIMEOUT=900");
  }
  add_explored("deadlock");
  add_explored("racy");
  EXPECT_EQ(time_given("light.*.notes", {"deadlock"}), "90\n");
  EXPECT_EQ(time_given("heavy.*.notes", {"deadlock"}), "900\n");
  EXPECT_EQ(time_given("light.*.notes", {"racy"}), "900\n");
  EXPECT_EQ(time_given("light.*.notes", {"deadlock", "--timeout", "500"}), "500\n");
}

TEST_F(ExploreSuite, RepeatsWithNewSeedsAndKeepsThoseOfTheReportedFailure) {
  add_explored("rare");
  const auto run = fastlock(
      {"test", "near-far.light.explore.rare", "--seed", "10", "--repeat", "8", "--schedules", "50", "--out", "out"});
  ASSERT_TRUE(ended(run, 1, {"failed 2 of 8 runs"}));
  const auto saved = results("out");
  const auto& test = saved.tests.at(0);
  const std::string seed = contains(test.output, "--seed 11 ") ? "11" : "15";
  EXPECT_EQ(saved.runs.at(0).seed, 10U);
  ASSERT_EQ(test.evidence.size(), 2U);
  EXPECT_EQ(read("out/" + test.evidence[0]), "schedule" + seed + "\n");
  EXPECT_TRUE(ended(shell(test.repeat), 1, {"--schedules 50 --seed " + seed + " -- "}));
}

TEST_F(ExploreSuite, HasShardsThatMergeOnlyWithThoseOfTheSameBudget) {
  fastlock({"test", "--shard", "1/2", "--schedules", "5", "--out", "one"});
  fastlock({"test", "--shard", "2/2", "--schedules", "6", "--out", "two"});
  EXPECT_TRUE(ended(fastlock({"report", "one", "two"}), 2, {"missing shard"}));
}

TEST_F(ExploreSuite, IsInconclusiveEvenForAControlWhoseTextWasPrinted) {
  add_explored("endless", "PASS_REGULAR_EXPRESSION steps");
  EXPECT_TRUE(ended(fastlock({"test", "--suite", "explore"}), 3, {"1/2 INCONCLUSIVE"}));
}

}  // namespace
}  // namespace fastlock::cli
