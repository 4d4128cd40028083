// fastlock help, and the suggestions for a typo, end to end.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

using Help = SampleTree;
using Typo = SampleTree;

TEST_F(Help, IsTheSameAsTheOption) {
  EXPECT_TRUE(ended(fastlock({"help"}), 0, {"\n help Show", "\n test Run"}));
  EXPECT_EQ(fastlock({"help"}).output, fastlock({"--help"}).output);
  EXPECT_EQ(fastlock({"help", "report"}).output, fastlock({"report", "--help"}).output);
}

TEST_F(Help, ListsTheValuesOfThisTree) {
  EXPECT_TRUE(ended(fastlock({"help", "test"}), 0,
                    {"Values: near, near-far\n", "Values: light, heavy\n", "Values: hash, wait\n", "\nExamples:\n"}));
  EXPECT_TRUE(ended(fastlock({"help", "doctor"}), 0, {"Values: near, near-far, absent\n"}));
}

TEST_F(Help, NeedsNoTree) {
  fs::remove(root() / "matrix.json");
  EXPECT_TRUE(ended(fastlock({"help", "test"}), 0, {"--fail-fast", "the build tree, which cannot be read"}));
}

TEST_F(Help, ComesFromTheExplorerForItsSubcommands) {
  write_script("bin/fastlock-explorer", R"(echo "asked for $*")");
  EXPECT_TRUE(ended(fastlock({"help", "replay"}), 0, {"asked for replay --help\n"}));
}

TEST_F(Typo, InASubcommandGetsASuggestionButNeverAHiddenOne) {
  EXPECT_TRUE(ended(fastlock({"tset"}), 2, {"unknown subcommand 'tset'. Did you mean 'test'? See"}));
  EXPECT_TRUE(ended(fastlock({"help", "explorer"}), 2, {"Did you mean 'explore'?"}));
  EXPECT_TRUE(ended(fastlock({"version"}), 2, {"Did you mean '--version'?"}));
  EXPECT_TRUE(ended(fastlock({"supervize"}), 2, {"'supervize'. See"}));
  EXPECT_TRUE(ended(fastlock({"help", "supervise"}), 2, {"'supervise'. See"}));
}

TEST_F(Typo, InAnOptionGetsASuggestion) {
  EXPECT_TRUE(ended(fastlock({"test", "--failfast"}), 2, {"unknown option '--failfast'. Did you mean '--fail-fast'?"}));
  EXPECT_TRUE(ended(fastlock({"test", "--mdoe=light"}), 2, {"Did you mean '--mode'?"}));
  EXPECT_TRUE(ended(fastlock({"test", "-j4"}), 2, {"Did you mean '--jobs'?"}));
  EXPECT_TRUE(ended(fastlock({"bundle", "--taget", "near"}), 2, {"Did you mean '--target'?"}));
  EXPECT_TRUE(ended(fastlock({"test", "--colour"}), 2, {"unknown option '--colour'. See fastlock test --help"}));
}

TEST_F(Typo, InAValueGetsASuggestion) {
  fill_matrix();
  EXPECT_TRUE(ended(fastlock({"test", "--target", "naer"}), 2, {"Did you mean 'near'? The targets are: near, "}));
  EXPECT_TRUE(ended(fastlock({"test", "--mode", "haevy"}), 2, {"Did you mean 'heavy'?"}));
  EXPECT_TRUE(ended(fastlock({"test", "--suite", "Wait"}), 2, {"Did you mean 'wait'?"}));
  EXPECT_TRUE(ended(fastlock({"test", "Pases"}), 2, {"Did you mean 'Passes'?"}));
  EXPECT_TRUE(ended(fastlock({"test", "Psas*"}), 2, {"Did you mean 'Pass*'?"}));
  for (const char* subcommand : {"test", "debug"})
    EXPECT_TRUE(ended(fastlock({subcommand, "near.ligth.hash.Passes"}), 2, {"Did you mean 'near.light.hash.Passes'?"}));
}

}  // namespace
}  // namespace fastlock::cli
