// fastlock test, when one start of a program serves many tests.
#include "cli/tests/sample_tree.hpp"
#include "runner/matrix/ctest_file.hpp"

namespace fastlock::cli {
namespace {

class ForkServer : public SampleTree {
 protected:
  ForkServer() {
    fs::copy_file(FASTLOCK_SAMPLE_SERVER, root() / "targets/near/server");
    for (const char* name : {"A", "B", "C"}) add_forked(name, {"pass"});
  }

  void add_forked(const std::string& name, Strings arguments, const std::string& variable = "OTHER=") {
    arguments.insert(arguments.begin(), root() / "targets/near/server");
    const auto variables = concat("FASTLOCK_TEST_FORKS=1;STARTS=", (root() / "starts").string(), ";", variable);
    add_command("near.light.hash." + name, arguments, "ENVIRONMENT " + runner::cmake_quoted(variables));
  }

  Captured run(Strings options = {}) const {
    options.insert(options.begin(), {"test", "near.light.hash.*"});
    return fastlock(options);
  }
  std::size_t starts() const { return split_lines(read("starts")).size(); }
};

TEST_F(ForkServer, StartsTheProgramOnceAndGivesEachTestItsOwnProcessOutputAndEnding) {
  add_forked("Fails", {"fail", "", "two words"});
  add_forked("Crashes", {"crash"});
  const auto ran = run();
  EXPECT_TRUE(
      ended(ran, 1,
            {"FAILED near.light.hash.Fails: exit status 5\n | fail, with 3 arguments, as test 1 of its process\n",
             "FAILED near.light.hash.Crashes: killed by SIGUSR1\n | crash, with 1 arguments, as test 1 of",
             "\n3 passed, 2 failed"}));
  EXPECT_FALSE(contains(ran.output, "warming up"));
  EXPECT_EQ(starts(), 1U);
}

TEST_F(ForkServer, ServesOnlyTestsWithItsOwnEnvironment) {
  add_forked("Other", {"pass"}, "OTHER=1");
  EXPECT_TRUE(ended(run(), 0, {"\n4 passed"}));
  EXPECT_EQ(starts(), 2U);
}

TEST_F(ForkServer, AHungTestIsEndedAndTheOthersGoOn) {
  add_forked("AHang", {"hang", root() / "pid"});
  add_to_ctest_file("set_tests_properties(near.light.hash.AHang PROPERTIES TIMEOUT 2)");
  EXPECT_TRUE(ended(run({"--jobs", "1"}), 1, {"HUNG near.light.hash.AHang", "\n3 passed, 1 failed"}));
  EXPECT_FALSE(fs::exists("/proc/" + read("pid") + "/cwd"));
  EXPECT_EQ(starts(), 1U);
}

TEST_F(ForkServer, ItsDeathFailsTheRunningTestAndTheLaterOnesStartTheProgramThemselves) {
  add_forked("AKiller", {"kill-server"});
  EXPECT_TRUE(
      ended(run({"--jobs", "1"}), 1, {"FAILED near.light.hash.AKiller: killed by SIGKILL", "\n3 passed, 1 failed"}));
  EXPECT_EQ(starts(), 3U);
}

TEST_F(ForkServer, OneThatDoesNotComeUpIsDoneWithout) {
  for (const char* name : {"D", "E", "F"}) add_forked(name, {"pass"}, "NO_SERVER=1");
  EXPECT_TRUE(ended(run(), 0, {"\n6 passed"}));
  EXPECT_EQ(starts(), 5U);
}

}  // namespace
}  // namespace fastlock::cli
