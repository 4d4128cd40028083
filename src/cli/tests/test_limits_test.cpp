// fastlock test with --jobs, --fail-fast and --timeout, end to end.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

using TestLimits = SampleTree;

TEST_F(TestLimits, JobsSetsHowManyRunAtOnce) {
  // The first test hears from all of the others before it lets any of them end.
  ASSERT_TRUE(ended(shell("mkfifo here1 here2 here3 here4 go1 go2 go3 go4"), 0));
  add_test("near.light.hash.Meets0", "cat here? && echo | tee go?");
  for (int index = 1; index < 5; ++index)
    add_test(concat("near.light.hash.Meets", index), concat("echo > here", index, " && cat go", index));
  EXPECT_TRUE(ended(fastlock({"test", "Meets?", "--jobs", "5"}), 0, {"\n5 passed"}));
}

TEST_F(TestLimits, FailFastNeverReadsAsAPass) {
  fill_matrix();
  add_test("near.heavy.hash.Wrong<b>", "false");
  const Strings report{"near heavy native 1/2 FAILED 0/1 ran\n", "near light native 0/1 ran 0/1 ran\n",
                       "--fail-fast ended the run at near.heavy.hash.Wrong<b>.\n",
                       "\n1 passed, 1 failed, 3 unfinished\n"};
  EXPECT_TRUE(ended(fastlock({"test", "--target", "near", "--fail-fast", "--jobs", "1", "--out", "out"}), 1, report));
  EXPECT_TRUE(ended(fastlock({"report", "out", "--out", "all"}), 1, report));
  EXPECT_EQ(results("all").tests.back().verdict, runner::TestVerdict::unfinished);
  EXPECT_TRUE(holds(read("all/junit.xml"), {R"(tests="5" failures="1" errors="3" skipped="0")", "stopped_by"}));
  EXPECT_TRUE(holds(read("all/report.html"), {R"(<h1 class="bad">)", "run at near.heavy.hash.Wrong&#60;b&#62;."}));
}

TEST_F(TestLimits, FailFastKillsTheTestsThatAreRunning) {
  ASSERT_TRUE(ended(shell("mkfifo started"), 0));
  add_test("near.light.hash.Hangs", replace_all(family_that_hangs(), "touch started", "echo > started"));
  add_test("near.light.hash.Fails", "read -r line < started; false");
  EXPECT_TRUE(ended(fastlock({"test", "near", "--fail-fast", "--jobs", "2"}), 1, {"0 passed, 1 failed, 1 unfinished"}));
  EXPECT_EQ(surviving_family_members(), 0);
}

TEST_F(TestLimits, FailFastDoesNotPassATestWithRepeatsToCome) {
  add_test("near.light.hash.Always", "true");
  add_test("near.light.hash.Once", "mkdir once");
  EXPECT_TRUE(ended(fastlock({"test", "near", "--fail-fast", "--jobs", "1", "--repeat", "1000"}), 1,
                    {"failed 1 of 2 runs", "\n0 passed, 1 failed, 1 unfinished\n"}));
}

TEST_F(TestLimits, FailFastLeavesAWholeRunAsItIs) {
  fill_matrix();
  EXPECT_TRUE(ended(fastlock({"test", "--fail-fast"}), 0, {"\n8 passed, 0 failed\n"}));
  add_test("near.light.wait.Wrong", "false");
  const auto run = fastlock({"test", "--fail-fast", "--jobs", "1"});
  EXPECT_TRUE(ended(run, 1, {"\n8 passed, 1 failed\n"}));
  EXPECT_FALSE(contains(run.output, "--fail-fast"));
}

TEST_F(TestLimits, TimeoutReplacesATestsOwnLimit) {
  add_test("near.light.hash.Hangs", "exec sleep 600");
  const auto run = fastlock({"test", "Hangs", "--timeout", "0.1"});
  EXPECT_TRUE(ended(run, 1, {"HUNG near.light.hash.Hangs", "Hangs --timeout 0.1\n"}));
  add_test("near.light.hash.Slow", "test $FASTLOCK_TEST_TIMEOUT = 100",
           "TIMEOUT 0.0001 ENVIRONMENT FASTLOCK_TEST_TIMEOUT=1");
  EXPECT_TRUE(ended(fastlock({"test", "Slow", "--timeout", "99.5"}), 0));
}

TEST_F(TestLimits, RefuseBadNumbers) {
  for (const std::string option : {"--jobs", "--timeout"}) {
    for (const char* value : {"0", "-1", "nan", "10s"})
      EXPECT_TRUE(ended(fastlock({"test", option, value}), 2, {option + " needs a"}));
  }
}

}  // namespace
}  // namespace fastlock::cli
