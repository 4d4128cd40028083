// fastlock stress, end to end, with scripts in place of the stress program.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

class StressCommand : public SampleTree {
 protected:
  StressCommand() { edit("matrix.json", R"("hash", "wait")", R"("hash", "stress")"); }

  // The script gets --seed N --seconds S.
  void add_scenario(const std::string& name, const std::string& ending) {
    const std::string json =
        R"json(echo 'histogram: {"scenario":"s","samples":10,"overlapped":4,"seconds":1,"seed":'$2,\
        '"outcomes":[{"values":"(1, 2)","count":10,"expectation":"acceptable","reason":"a <reason>"}]}'
    )json";
    write_script(name, "echo $4 >> shares; echo scenario " + name + ": 10 samples, 4 overlapped, $4 s, seed $2\n" +
                           "echo '  10  (1, 2)  acceptable  a <reason>'\n" + json + ending);
    for (const char* mode : {"light", "heavy"}) add_program_test(join({"near", mode, "stress", name}, "."), name);
  }
};

TEST_F(StressCommand, PrintsAndSavesHistograms) {
  add_scenario("calm", "");
  add_scenario("other", "exit 1");
  EXPECT_TRUE(
      ended(fastlock({"stress", "--target", "near", "--seconds", "1000", "--seed", "41", "--out", "out", "calm"}), 0,
            {"near heavy scenario calm: 10 samples", "seed 41\n 10 (1, 2) acceptable", "\n2 passed, 0 failed"}));
  for (const auto& share : split_lines(read("shares"))) {
    EXPECT_GT(std::stod(share), 300);
    EXPECT_LE(std::stod(share), 500);
  }
  const auto saved = results("out");
  EXPECT_EQ(saved.runs.at(0).seed, 41U);
  EXPECT_EQ(saved.tests.at(1).histogram.value_or(runner::Histogram{}).overlapped, 4U);
  EXPECT_TRUE(contains(read("out/report.html"), "acceptable: a &#60;reason&#62;"));
}

TEST_F(StressCommand, RepeatsAFailureWithItsSeed) {
  add_scenario("racy", "echo 'FAILED: outcome (1, 1) is not in the table'; exit 1");
  const auto run = fastlock({"stress", "--target", "near", "--seconds", "0"});
  EXPECT_TRUE(ended(run, 1, {"FAILED near.light.stress.racy: outcome (1, 1) is not in the table"}));
  EXPECT_TRUE(contains(line_after("repeat: ", run.output), "--mode heavy --seconds 10 --seed "));
  const auto heading = line_after("near heavy ", run.output);
  EXPECT_TRUE(ended(shell(line_after("repeat: ", run.output)), 1,
                    {heading.substr(heading.find("seed")) + "\n", "0 passed, 1 failed"}));
}

TEST_F(StressCommand, IsInconclusiveUnlessSomethingFailed) {
  add_scenario("apart", "echo 'INCONCLUSIVE: the actors never overlapped'; exit 3");
  EXPECT_TRUE(
      ended(fastlock({"stress", "--target", "near"}), 3, {"1/1 INCONCLUSIVE", "never overlapped", "\n0 passed"}));
  EXPECT_TRUE(ended(fastlock({"test", "--target", "near", "--suite", "stress"}), 3));
  add_scenario("crashes", "kill -ABRT $$");
  EXPECT_TRUE(ended(fastlock({"stress", "--target", "near"}), 1, {"SIGABRT"}));
}

TEST_F(StressCommand, HasShardsThatMergeOnlyWithThoseOfTheSameLength) {
  add_scenario("calm", "");
  fastlock({"stress", "--target", "near", "--seconds", "5", "--shard", "1/2", "--out", "one"});
  fastlock({"stress", "--target", "near", "--seconds", "5", "--shard", "2/2", "--out", "two"});
  fastlock({"stress", "--target", "near", "--seconds", "6", "--shard", "2/2", "--out", "longer"});
  fastlock({"test", "--target", "near", "--suite", "stress", "--shard", "2/2", "--out", "brief"});
  EXPECT_TRUE(ended(fastlock({"report", "one", "two"}), 0));
  for (const char* other : {"longer", "brief"})
    EXPECT_TRUE(ended(fastlock({"report", "one", other}), 2, {"missing shard"}));
}

TEST_F(StressCommand, TakesGlobsAndNamesItsScenarios) {
  for (const char* scenario : {"calm", "calmer", "other"}) add_scenario(scenario, "");
  EXPECT_TRUE(ended(fastlock({"stress", "--target", "near", "calm*"}), 0, {"\n4 passed"}));
  EXPECT_EQ(fastlock({"stress", "--target", "near", "--mode", "light", "--list", "calm"}).output,
            "near.light.stress.calm\n");
  EXPECT_TRUE(ended(fastlock({"stress", "--target", "near", "ohter"}), 2, {"Did you mean 'other'?"}));
  EXPECT_TRUE(ended(fastlock({"help", "stress"}), 0, {"Values: calm, calmer, other\n"}));
}

TEST_F(StressCommand, FailsFastButNotAtAnInconclusiveScenario) {
  add_scenario("apart", "exit 3");
  add_scenario("calm", "");
  EXPECT_TRUE(ended(fastlock({"stress", "--target", "near", "--fail-fast"}), 3, {"\n2 passed, 2 failed\n"}));
  add_scenario("broken", "exit 1");
  EXPECT_TRUE(ended(fastlock({"stress", "--target", "near", "--fail-fast"}), 1, {"0 passed, 2 failed, 4 unfinished"}));
}

TEST_F(StressCommand, RefusesBadUsage) {
  add_scenario("calm", "");
  EXPECT_TRUE(ended(fastlock({"stress", "--target", "near", "clam"}), 2, {"unknown scenario 'clam'", "are: calm"}));
  EXPECT_TRUE(ended(fastlock({"stress", "--seed", "-1"}), 2, {"--seed needs"}));
  for (const char* seconds : {"-1", "nan", "inf", "1s", "1,5"}) {
    EXPECT_TRUE(ended(fastlock({"stress", "--seconds", seconds}), 2, {"--seconds needs a number"}));
  }
}

TEST_F(StressCommand, IsRepeatedByTestWithANewSeedEachTime) {
  add_scenario("rare", "test $2 != 8");
  const auto run = fastlock({"test", "near.light.stress.rare", "--seed", "7", "--repeat", "3"});
  EXPECT_TRUE(ended(run, 1, {"failed 1 of 3 runs", " --seed 8 rare\n"}));
}

TEST_F(StressCommand, KeepsAScenariosEscapeCodesFromTheTerminal) {
  add_scenario("rude", R"(printf 'FAILED: \033[2J\r\302\233\303\251\n'; exit 1)");
  for (const auto& run : {fastlock({"stress", "--target", "near", "--out", "out"}), fastlock({"report", "out"})}) {
    EXPECT_TRUE(ended(run, 1, {"rude: \\x1b[2J\\x0d\\u009b\u00e9\n"}));
    EXPECT_EQ(run.output.find_first_of("\033\r\233"), std::string::npos);
  }
}

}  // namespace
}  // namespace fastlock::cli
