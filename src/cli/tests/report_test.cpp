// --out, --shard, --repeat and fastlock report, end to end.
#include <csignal>

#include "cli/tests/sample_tree.hpp"
#include "runner/process/reaper.hpp"

namespace fastlock::cli {
namespace {

using runner::TestVerdict;

class SavedResults : public SampleTree {
 protected:
  Strings verdicts(const fs::path& out) const {
    Strings lines;
    for (const auto& test : results(out).tests) lines.push_back(test.name + " " + name_of(test.verdict));
    return lines;
  }

  void run_two_shards() {
    fill_matrix();
    ASSERT_TRUE(ended(fastlock({"test", "--shard", "1/2", "--out", "one"}), 0, {"shard 1 of 2", "\n4 passed"}));
    ASSERT_TRUE(ended(fastlock({"test", "--shard", "2/2", "--out", "two"}), 0));
  }
};

TEST_F(SavedResults, SayWhatRanAndOnWhat) {
  fill_matrix();
  ASSERT_TRUE(ended(fastlock({"test", "--out", "new/out"}), 0, {"new/out/report.html"}));
  const auto saved = results("new/out");
  EXPECT_EQ(saved.commit, "c0ffee");
  const auto& run = saved.runs.at(0);
  EXPECT_EQ(run.machine.cpu + "\n", shell("uname -m").output);
  EXPECT_EQ(run.toolchains.at(0).emulator, "");
  EXPECT_EQ(run.toolchains.at(1).emulator, "sample emulator 2.0");
  EXPECT_EQ(run.toolchains.at(1).compiler, "sample compiler 1.0");
  for (const auto& test : saved.tests) EXPECT_EQ(test.emulated, test.target == "near-far");
  EXPECT_TRUE(contains(read("new/out/junit.xml"), R"(name="fastlock" tests="8" failures="0" errors="0")"));
  EXPECT_TRUE(contains(read("new/out/report.html"), "8 passed, 0 failed"));
}

TEST_F(SavedResults, KeepAFailuresOutputAsText) {
  add_test("near.light.hash.<i>\"", R"(printf '<script>&]]> \033[1m \377 \357\277\277 \303\251'; false)");
  ASSERT_TRUE(ended(fastlock({"test", "near.light.hash.<i>\"", "--out", "out"}), 1));
  for (const auto& markup : {read("out/junit.xml"), read("out/report.html")}) {
    EXPECT_TRUE(contains(markup, "&#60;script&#62;&#38;]]&#62; \uFFFD[1m \uFFFD \uFFFD \u00e9")) << markup;
    EXPECT_TRUE(contains(markup, "test 'near.light.hash.&#60;i&#62;&#34;'"));
    EXPECT_FALSE(contains(markup, "<i>"));
  }
}

TEST_F(SavedResults, NeedAUsableDirectoryBeforeAnyTestRuns) {
  add_test("near.light.hash.Marks", "touch ran");
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Marks", "--out", "matrix.json"}), 2, {"matrix.json"}));
  EXPECT_FALSE(fs::exists(root() / "ran"));
}

TEST_F(SavedResults, OfThreeShardsMergeIntoThoseOfOneRun) {
  fill_matrix();
  add_test("near.heavy.wait.Fails", "false");
  add_test("near-far.light.hash.Skips", "exit 77", "SKIP_RETURN_CODE 77");
  ASSERT_TRUE(ended(fastlock({"test", "--out", "whole"}), 1));
  for (const std::string index : {"1", "2", "3"}) fastlock({"test", "--shard", index + "/3", "--out", index});
  EXPECT_TRUE(ended(fastlock({"report", "3", "1", "2", "--out", "merged"}), 1, {"\n8 passed, 2 failed\n"}));
  EXPECT_EQ(verdicts("merged"), verdicts("whole"));
  EXPECT_TRUE(ended(fastlock({"report", "merged"}), 1, {"near heavy native 1 ok 1/2 FAILED"}));
}

TEST_F(SavedResults, OfSeparateTargetsMerge) {
  fill_matrix();
  for (const std::string target : {"near", "near-far"}) fastlock({"test", "--target", target, "--out", target});
  EXPECT_TRUE(
      ended(fastlock({"report", "near", "near-far"}), 0, {"near light native", "near-far light QEMU", "8 passed"}));
}

TEST_F(SavedResults, DoNotMergeWithAShardMissingOrDoubled) {
  run_two_shards();
  EXPECT_TRUE(ended(fastlock({"report", "one", "--out", "merged"}), 2, {"missing shard 2/2"}));
  EXPECT_TRUE(ended(fastlock({"report", "one", "one", "two"}), 2, {"the same run"}));
  EXPECT_TRUE(ended(fastlock({"report", "one", "nowhere"}), 2, {"nowhere"}));
  fastlock({"test", "--shard", "2/2", "--out", "again"});
  EXPECT_TRUE(ended(fastlock({"report", "one", "two", "again"}), 2, {"shard 2/2 is in both"}));
  fastlock({"test", "--shard", "2/2", "--suite", "hash", "--out", "narrower"});
  EXPECT_TRUE(ended(fastlock({"report", "one", "narrower"}), 2, {"missing shard"}));
  EXPECT_FALSE(fs::exists(root() / "merged"));
}

TEST_F(SavedResults, DoNotMergeShardsThatWereRepeatedDifferently) {
  run_two_shards();
  fastlock({"test", "--shard", "2/2", "--repeat", "2", "--out", "twice"});
  EXPECT_TRUE(ended(fastlock({"report", "one", "twice"}), 2, {"missing shard", "in the same way"}));
}

TEST_F(SavedResults, HaveTheCommitThatTheSelectedTargetsWereBuiltFrom) {
  fill_matrix();
  write_file(root() / "commit.txt", "newest\n");
  edit("targets/far/commit.txt", "c0ffee", "decade");
  EXPECT_TRUE(ended(fastlock({"test"}), 2, {"near was built from commit c0ffee, and near-far from decade"}));
  ASSERT_TRUE(ended(fastlock({"test", "--target", "near-far", "--out", "out"}), 0));
  EXPECT_EQ(results("out").commit, "decade");
  fs::remove(root() / "targets/near/commit.txt");
  EXPECT_TRUE(ended(fastlock({"test", "--target", "near"}), 2, {"the last build of near did not finish"}));
}

TEST_F(SavedResults, DoNotMergeIfDamagedOrOfAnotherCommit) {
  run_two_shards();
  const auto whole = read("two/results.json");
  const auto report_with = [&](const std::string& text) {
    write_file(root() / "two/results.json", text);
    return fastlock({"report", "one", "two"});
  };
  const auto changed = [&](const char* from, const char* to) { return replace_all(whole, from, to); };
  EXPECT_TRUE(ended(report_with(changed("c0ffee", "decade")), 2, {"different commits", "c0ffee", "decade"}));
  EXPECT_TRUE(ended(report_with(whole.substr(0, whole.size() / 2)), 2, {"two/results.json is cut off"}));
  EXPECT_TRUE(ended(report_with(""), 2, {"cut off"}));
  EXPECT_TRUE(ended(report_with(changed("\"version\": 1", "\"version\": 2")), 2, {"version 2"}));
  EXPECT_TRUE(ended(report_with(changed("\"test_count\": 4", "\"test_count\": 5")), 2, {"4 of a run's 5 tests"}));
  EXPECT_TRUE(ended(report_with(changed("\"passed\"", "\"fine\"")), 2, {"unknown verdict 'fine'"}));
  EXPECT_TRUE(ended(report_with(changed("\"evidence\": []", R"("evidence": ["evidence/../../x"])")), 2, {"outside"}));
  EXPECT_TRUE(ended(report_with("\uFEFF" + changed("\n", " \r\n")), 0, {"\n8 passed"}));
}

TEST_F(SavedResults, OfVersion1StayReadable) {
  const auto sample = fs::path(__FILE__).parent_path() / "results-v1";
  EXPECT_TRUE(ended(fastlock({"report", sample, "--out", "out"}), 1,
                    {"FAILED riscv64.heavy.Stress.guarded_increment", "riscv64 heavy QEMU 1 ok 1/1 FAILED"}));
  EXPECT_EQ(read("out/results.json"), read(sample / "results.json"));
}

TEST_F(SavedResults, OfAKilledRunKeepWhatItHad) {
  add_test("near.light.hash.First", "false", "COST 2 RUN_SERIAL TRUE");
  add_test("near.light.hash.Hangs",
           "until grep -q '\"failed\"' out/results.json; do sleep 0.1; done;" + family_that_hangs(), "COST 1");
  const runner::Reaper adopts_the_supervisor;
  for (const int signal : {SIGTERM, SIGKILL}) {
    shell("rm -rf out pids ready started");
    auto killed = command({"test", "near.light.hash.First", "near.light.hash.Hangs", "--out", "out"});
    killed.environment = {"TMPDIR=" + root().string()};
    signal_once_started(killed, signal);
    EXPECT_EQ(verdicts("out"), (Strings{"near.light.hash.First failed", "near.light.hash.Hangs unfinished"}));
    EXPECT_TRUE(contains(read("out/junit.xml"), R"(tests="2" failures="1" errors="1")"));
    // Nobody is left to wait for after SIGKILL, so this waits, and the test's time limit is the check.
    while (surviving_family_members() > 0) shell("true");
  }
  edit("out/results.json", "\"failed\"", "\"passed\"");
  EXPECT_TRUE(ended(fastlock({"report", "out"}), 1,
                    {"1/2 ran", "Unfinished tests: 1", "\n1 passed, 0 failed, 1 unfinished\n"}));
}

TEST_F(SavedResults, GiveTheRateOfARareFailure) {
  add_test("near.light.hash.Rare", "echo >> runs; test $(($(wc -l < runs) % 4)) -ne 3", "RUN_SERIAL TRUE");
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Rare", "--repeat", "8", "--out", "out"}), 1,
                    {"failed 2 of 8 runs, 25%", "Rare --repeat 8\n", "\n0 passed, 1 failed"}));
  EXPECT_EQ(results("out").tests.at(0).failures, 2U);
}

TEST_F(SavedResults, NeedSoundShardsAndRepeats) {
  fill_matrix();
  for (const char* shard : {"0/2", "3/2", "1", "1/0", "1/2x", "-1/2", "/", "1/99999999999999999999"}) {
    EXPECT_TRUE(ended(fastlock({"test", "--shard", shard}), 2, {"--shard"}));
  }
  EXPECT_TRUE(ended(fastlock({"test", "--shard", "1/9"}), 2, {"9 shards from a selection of 8"}));
  for (const char* repeat : {"0", "-1", "2.5", "many"}) {
    EXPECT_TRUE(ended(fastlock({"test", "--repeat", repeat}), 2, {"--repeat needs a whole number from 1"}));
  }
}

TEST_F(SavedResults, ThatHoldAFailureOutliveLaterRunsInTheirDirectory) {
  write_script("targets/fails", "echo broken; false");
  add_program_test("near.light.hash.Fails", "targets/fails");
  add_test("near.light.hash.Passes", "true");
  const auto run = [&](const std::string& name) {
    return fastlock({"test", "near.light.hash." + name, "--out", "out"});
  };
  run("Fails");
  EXPECT_TRUE(ended(run("Passes"), 0, {"kept as out/earlier-1.json"}));
  run("Fails");
  EXPECT_TRUE(ended(fastlock({"report", "out", "--out", "out"}), 1));
  EXPECT_FALSE(fs::exists(root() / "out/earlier-2.json"));
  EXPECT_TRUE(ended(fastlock({"report", "out/earlier-1.json", "--out", "out"}), 1, {"kept as out/earlier-2.json"}));
  EXPECT_TRUE(holds(read("out/earlier-1.html"), {"broken"}));
  EXPECT_EQ(read(line_after("saved: ", fastlock({"report", "out/earlier-2.json"}).output)), read("targets/fails"));
}

TEST_F(SavedResults, AreWrittenByOneRunAtATime) {
  add_test("near.light.hash.Passes", "true");
  add_test("near.light.hash.StartsAnother",
           "bin/fastlock test near.light.hash.Passes --out out; echo status $?; false");
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.StartsAnother", "--out", "out"}), 1,
                    {"another run is writing to out", "status 2"}));
}

TEST_F(SavedResults, OfDifferentBuildsSaySoWhenMerged) {
  write_script("targets/program", "true");
  add_program_test("near.light.hash.Runs", "targets/program");
  const auto merged_with_new_run = [&](const std::string& out) {
    fastlock({"test", "near.light.hash.Runs", "--out", out});
    return fastlock({"report", "first", out, "--out", "all"});
  };
  fastlock({"test", "near.light.hash.Runs", "--out", "first"});
  EXPECT_FALSE(contains(merged_with_new_run("same").output, "different builds"));
  write_script("targets/program", "true # Built again.");
  EXPECT_TRUE(ended(merged_with_new_run("other"), 0, {"different builds of near: targets/program differs"}));
  EXPECT_TRUE(holds(read("all/report.html"), {"different builds of near"}));
  edit("same/results.json", R"("compiler": "")", R"("compiler": "clang")");
  EXPECT_TRUE(ended(fastlock({"report", "first", "same"}), 0, {"different builds of near: the compiler differs"}));
  for (const char* file : {"first/results.json", "same/results.json"}) edit(file, "c0ffee", "unknown");
  EXPECT_TRUE(ended(fastlock({"report", "first", "same"}), 0, {"may be of different sources"}));
}

class Annotations : public SampleTree {
 protected:
  Annotations() {
    for (const char* file : {"mine/src/lock.c", "mine/a, 100%: b.c", "mine too/lock.c"}) write_file(root() / file, "");
    fs::create_directory_symlink("mine", root() / "link");
  }

  void add_failure(const std::string& name, const std::optional<Explanation>& explanation) {
    names_.push_back("near.light.hash." + name);
    add_test(names_.back(), "false");
    explanations_[names_.back()] = explanation;
  }

  Strings notes() {
    Strings arguments{"test", "--out", "out"};
    arguments.insert(arguments.end(), names_.begin(), names_.end());
    fastlock(arguments);
    auto saved = results("out");
    for (auto& test : saved.tests) {
      test.explanation = explanations_.at(test.name);
      test.repeat = "again";
    }
    write_file(root() / "out/results.json", runner::results_json(saved));
    const auto run = fastlock({"report", "out", "--annotate", "link"});
    EXPECT_TRUE(ended(run, 1));
    return split_lines(run.output);
  }

  std::string at(const std::string& place) const { return root() / place; }

 private:
  Strings names_;
  std::map<std::string, std::optional<Explanation>> explanations_;
};

TEST_F(Annotations, MarkEachBlamedLineOnceAndKeepTextAsText) {
  const Explanation explanation{"50%0A\n::warning::a\rb\n",
                                {at("mine/a, 100%: b.c:3"), at("link/src/../src/lock.c:9")}};
  for (const char* name : {"A", "B"}) add_failure(name, explanation);
  const auto lines = notes();
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_TRUE(
      lines[0].starts_with("::error file=a%2C 100%25%3A b.c,line=3,title=fastlock%3A a failure's cause is here::"
                           "FAILED near.light.hash.A: exit status 1%0A50%250A%0A::warning::a\\x0db%0A"
                           "1 more test has a cause at "))
      << lines[0];
  EXPECT_TRUE(lines[1].starts_with("::error file=src/lock.c,line=9,title=")) << lines[1];
  EXPECT_TRUE(lines[1].ends_with("%0Arepeat: again")) << lines[1];
}

TEST_F(Annotations, NameOnlyLinesOfTheCheckoutAndCallNoEndingACause) {
  add_failure("A", Explanation{"", {at("mine too/lock.c:1"), at("mine/gone.c:1"), "src/lock.c:0", "std::mutex::lock"}});
  add_failure("B", Explanation{"", {}, at("mine/a, 100%: b.c:4, ") + "/usr/c.h:5, src/lock.c:6"});
  add_failure("C", std::nullopt);
  const std::string ending = ",title=fastlock%3A a failed test ended here::FAILED near.light.hash.B";
  const std::string nowhere = "::error title=fastlock%3A a test did not pass::FAILED near.light.hash.";
  const std::string rest = ": exit status 1%0Arepeat: again";
  EXPECT_EQ(notes(),
            (Strings{"::error file=a%2C 100%25%3A b.c,line=4" + ending + rest,
                     "::error file=src/lock.c,line=6" + ending + rest, nowhere + "A" + rest, nowhere + "C" + rest}));
}

TEST_F(Annotations, PutCausesFirstAndSayWhatDoesNotFit) {
  for (int count = 0; count < 10; ++count) add_failure(concat("A", count), std::nullopt);
  add_failure("Z", Explanation{"", {"src/lock.c:2"}});
  const auto lines = notes();
  ASSERT_EQ(lines.size(), 10U);
  EXPECT_TRUE(holds(lines.front(), {"file=src/lock.c,line=2,"}));
  EXPECT_TRUE(holds(lines.back(), {"no room for 2 more notes"}));
}

TEST_F(Annotations, AreNoneForAPassAndNeedACheckout) {
  fill_matrix();
  fastlock({"test", "--out", "out"});
  const auto run = fastlock({"report", "out", "--annotate", "mine"});
  EXPECT_TRUE(ended(run, 0));
  EXPECT_EQ(run.output, "");
  EXPECT_TRUE(ended(fastlock({"report", "out", "--annotate", "gone"}), 2, {"--annotate needs a directory, not gone"}));
}

}  // namespace
}  // namespace fastlock::cli
