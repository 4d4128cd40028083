// fastlock test --build.
#include <csignal>

#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

// Its cmake notes what it is to build in `log`, and then runs the script build-<target>, if there is one.
class TestWithBuild : public SampleTree {
 protected:
  TestWithBuild() {
    write_script("tools/ctest", "exec " + shell_word(FASTLOCK_CTEST) + " \"$@\"");
    write_script("tools/cmake", R"(cd "$2"; shift 3; echo "$*" >> log; [ ! -e "build-$1" ] || exec "./build-$1")");
    edit("matrix.json", FASTLOCK_CTEST, (root() / "tools/ctest").string());
    fill_matrix();
  }
};

TEST_F(TestWithBuild, ShowsATargetsRowsWhileTheNextIsStillBeingBuilt) {
  write_script("build-target-near-far", "until grep -q '^near  *heavy' shown; do sleep 0.01; done");
  ASSERT_TRUE(ended(shell("bin/fastlock test --build --out out >report 2>shown"), 0));
  EXPECT_EQ(read("log"), "target-near\ntarget-near-far\n");
  EXPECT_TRUE(
      holds(read("report"), {"\nnear      light", "\nnear-far  heavy", "not tested: absent", "8 passed, 0 failed"}));
}

TEST_F(TestWithBuild, SavesWhatARunOfTheFinishedBuildSaves) {
  write_script("build-target-near-far", R"(echo 'add_test(near-far.light.hash.New true)
      set_tests_properties(near-far.light.hash.New PROPERTIES LABELS "near-far;light;hash")' >> CTestTestfile.cmake)");
  ASSERT_TRUE(ended(fastlock({"test", "--build", "--repeat", "2", "--out", "built"}), 0, {"\n9 passed"}));
  ASSERT_TRUE(ended(fastlock({"test", "--repeat", "2", "--out", "plain"}), 0));
  const auto essence = [&](const char* out) {
    const auto saved = results(out);
    auto text = concat(saved.commit, saved.runs[0].selection, saved.runs[0].test_count, join(saved.left_out));
    for (const auto& test : saved.tests) text += concat('\n', test.name, test.attempts, test.emulated, test.repeat);
    return text;
  };
  EXPECT_EQ(essence("built"), essence("plain"));
}

TEST_F(TestWithBuild, ATargetThatFailsToBuildFailsTheRunWithoutItsOldTestsAndTheOthersRun) {
  write_script("build-target-near", "echo 'lock.hpp:3: error'; exit 1");
  EXPECT_TRUE(ended(fastlock({"test", "--build"}), 1,
                    {"NOT RUN near.NOT_BUILT: the target could not be built\n | lock.hpp:3: error\n",
                     "test --build --target near\n", "\n4 passed, 1 failed"}));
  EXPECT_TRUE(ended(fastlock({"test", "--build", "--fail-fast"}), 1, {"\n0 passed, 1 failed, 1 unfinished"}));
  EXPECT_TRUE(ended(fastlock({"test", "--build", "--suite", "hash"}), 1, {"lock.hpp:3: error"}));
}

TEST_F(TestWithBuild, FailingFastAtATargetsLastTestLeavesTheNextTargetUnfinished) {
  add_test("near.heavy.wait.Zed", "false");
  EXPECT_TRUE(
      ended(fastlock({"test", "--build", "--fail-fast", "--jobs", "1"}), 1, {"\n4 passed, 1 failed, 1 unfinished"}));
}

TEST_F(TestWithBuild, BuildsEveryTargetBeforeANarrowerSelection) {
  EXPECT_TRUE(ended(fastlock({"test", "--build", "--shard", "1/2"}), 0, {"\n4 passed"}));
  EXPECT_EQ(read("log"), "target-near target-near-far\n");
}

TEST_F(TestWithBuild, IsRefusedInAProjectsTree) {
  edit("matrix.json", R"("version": 1,)", R"("version": 1, "of_project": true,)");
  EXPECT_TRUE(ended(fastlock({"test", "--build"}), 2, {"Build your project's target fastlock-matrix"}));
  EXPECT_FALSE(fs::exists(root() / "log"));
}

TEST_F(TestWithBuild, ASignalEndsTheBuildAndIsNoPass) {
  write_script("build-target-near-far", family_that_hangs());
  const auto stopped = signal_once_started(command({"test", "--build"}), SIGINT);
  EXPECT_EQ(stopped.exit.signal, SIGINT);
  EXPECT_TRUE(holds(stopped.output, {"The run was stopped"}));
  EXPECT_EQ(surviving_family_members(), 0);
}

}  // namespace
}  // namespace fastlock::cli
