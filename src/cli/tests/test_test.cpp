// fastlock test, end to end: what it selects, how it judges, and what it leaves behind.
#include <csignal>

#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

using Fastlock = SampleTree;
using TestCommand = SampleTree;

TEST_F(Fastlock, GivesItsVersionAndHelp) {
  EXPECT_TRUE(ended(fastlock({"--version"}), 0, {"fastlock 0."}));
  EXPECT_TRUE(ended(fastlock({"--help"}), 0, {"\n test Run"}));
  EXPECT_TRUE(ended(fastlock({"test", "--help"}), 0, {"--target"}));
}

TEST_F(Fastlock, RefusesBadUsage) {
  EXPECT_TRUE(ended(fastlock({}), 2, {"Usage"}));
  EXPECT_TRUE(ended(fastlock({"tset"}), 2, {"unknown subcommand 'tset'"}));
  EXPECT_TRUE(ended(fastlock({"test", "--taget", "near"}), 2, {"--taget"}));
  EXPECT_TRUE(ended(fastlock({"test", "--target"}), 2, {"--target"}));
}

TEST_F(TestCommand, PrintsTheTableOfEveryConfiguredTarget) {
  fill_matrix();
  add_test("near.heavy.wait.Second", "true");
  const auto run = fastlock({"test"});
  EXPECT_TRUE(ended(run, 0,
                    {"target mode ran hash wait\nnear light native 1 ok 1 ok\nnear heavy native 1 ok 2 ok\n"
                     "near-far light QEMU 1 ok 1 ok\nnear-far heavy QEMU 1 ok 1 ok\n",
                     "[9/9] 0 failed", "not tested: absent"}));
  EXPECT_TRUE(run.output.ends_with("\n9 passed, 0 failed\n"));
  EXPECT_EQ(run.output.find_first_of("\r\033"), std::string::npos);
  EXPECT_FALSE(fs::exists(root() / "Testing"));
}

TEST_F(TestCommand, MatchesWholeLabels) {
  fill_matrix();
  EXPECT_TRUE(ended(fastlock({"test", "--target", "near"}), 0, {"\n4 passed"}));
  EXPECT_TRUE(ended(fastlock({"test", "--suite", "wait", "--mode", "heavy"}), 0, {"ran wait\n", "\n2 passed"}));
  EXPECT_TRUE(ended(fastlock({"test", "--mode", "light", "--mode", "heavy", "--mode", "light"}), 0, {"\n8 passed"}));
}

TEST_F(TestCommand, ShowsAFailureWithACommandThatRepeatsItAlone) {
  fill_matrix();
  add_test("near.heavy.hash.Odd<a b>$x'y", "echo expected 1; echo got 2 >&2; exit 7");
  const auto run = fastlock({"test"});
  EXPECT_TRUE(ended(run, 1, {"exit status 7\n | expected 1\n | got 2\nrepeat: ", "near heavy native 1/2 FAILED 1 ok"}));
  EXPECT_TRUE(ended(shell(line_after("repeat: ", run.output)), 1, {"got 2", "\n0 passed, 1 failed\n"}));
}

TEST_F(TestCommand, NamesTheSignalOfACrash) {
  add_test("near.light.hash.Crashes", "kill -SEGV $$", "PASS_REGULAR_EXPRESSION .*");
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Crashes"}), 1, {"Crashes: killed by SIGSEGV"}));
}

TEST_F(TestCommand, NeverPassesATestThatDidNotRun) {
  fill_matrix();
  add_test("near.light.hash.Skips", "exit 77", "SKIP_RETURN_CODE 77");
  add_test("near.light.hash.SaysSkipped", "echo '[ SKIPPED ]'", R"(SKIP_REGULAR_EXPRESSION "\\[ SKIPPED \\]")");
  add_test("near.light.hash.Disabled", "true", "DISABLED TRUE");
  add_test("near.light.hash.NeedsFile", "true", "REQUIRED_FILES nowhere");
  add_test("near.light.hash.HasNoCase", "echo '[  PASSED  ] 0 tests.'");
  add_to_ctest_file(R"(add_test(Gone /nowhere/program)
                       set_tests_properties(Gone PROPERTIES LABELS "near;light;hash" WILL_FAIL TRUE))");
  EXPECT_TRUE(ended(fastlock({"test"}), 1, {"NOT RUN near.light.hash.Skips", "NOT RUN Gone", "\n8 passed, 6 failed"}));
}

TEST_F(TestCommand, AppliesCTestProperties) {
  fill_matrix();
  add_test("near.light.hash.Sees", R"(test "$A,$B" = '1,x;y')", R"(ENVIRONMENT "A=1;B=x\;y")");
  add_test("near.light.hash.MustFail", "false", "WILL_FAIL TRUE");
  add_test("near.light.hash.Warns", "echo WARNING", "FAIL_REGULAR_EXPRESSION WARN");
  EXPECT_TRUE(ended(fastlock({"test"}), 1, {"FAILED near.light.hash.Warns", "\n10 passed, 1 failed"}));
}

TEST_F(TestCommand, DoesNotMistakeATestsOutputForAResult) {
  fill_matrix();
  add_test("near.light.hash.Mimics",
           "for n in 0 1 2 3 4 5 6 7 8; do echo \"1/9 Test #1: $n ...   Passed\"; done; false");
  EXPECT_TRUE(
      ended(shell("CTEST_OUTPUT_ON_FAILURE=1 CLICOLOR_FORCE=1 bin/fastlock test"), 1, {"\n8 passed, 1 failed"}));
}

TEST_F(TestCommand, FailsEveryTestIfCTestGivesNoResults) {
  fill_matrix();
  write_script("tools/ctest", R"(case $1 in --show-only*) exec ctest "$@";; esac)");
  edit("matrix.json", R"("ctest": ")", R"("ctest": "tools/ctest", "was": ")");
  EXPECT_TRUE(ended(fastlock({"test"}), 1, {"CTest gave no result", "\n0 passed, 8 failed"}));
}

TEST_F(TestCommand, StopsATestThatFloodsItsOutput) {
  add_test("near.light.hash.Floods", "yes a long line that repeats for ever");
  const auto run = fastlock({"test", "near.light.hash.Floods"});
  EXPECT_TRUE(ended(run, 1, {"printed more than 16 MiB", "bytes left out"}));
  EXPECT_LT(run.output.size(), 100'000U);
}

TEST_F(TestCommand, FailsEveryCellOfAnUnbuiltTarget) {
  add_to_ctest_file(R"(add_test(near.NOT_BUILT near.NOT_BUILT)
                       set_tests_properties(near.NOT_BUILT PROPERTIES LABELS "near;light;heavy;hash;wait"))");
  EXPECT_TRUE(ended(fastlock({"test", "--target", "near"}), 1,
                    {"not built", "near heavy native 1/1 FAILED 1/1 FAILED", "\n0 passed, 1 failed"}));
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Any"}), 1, {"not built"}));
}

TEST_F(TestCommand, FailsAHangWhateverItsPropertiesSay) {
  add_test("near.light.hash.Hangs", "sleep 600", "TIMEOUT 0.1 WILL_FAIL TRUE");
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Hangs"}), 1, {"HUNG near.light.hash.Hangs: still running"}));
}

TEST_F(TestCommand, LeavesNoProcessAfterAHang) {
  add_test("near.light.hash.Hangs", family_that_hangs(), "TIMEOUT 3");
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Hangs"}), 1, {"HUNG", "| started"}));
  EXPECT_EQ(surviving_family_members(), 0);
}

TEST_F(TestCommand, LeavesNoProcessAfterAPass) {
  add_test("near.light.hash.Leaks", replace_all(family_that_hangs(), "; wait", ""));
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Leaks"}), 0));
  EXPECT_EQ(surviving_family_members(), 0);
}

TEST_F(TestCommand, LeavesNoProcessAfterASignal) {
  add_test("near.light.hash.Hangs", family_that_hangs());
  for (const int signal : {SIGINT, SIGTERM}) {
    const auto run = signal_once_started(command({"test", "near.light.hash.Hangs"}), signal);
    EXPECT_EQ(run.exit.signal, signal);
    EXPECT_TRUE(contains(run.output, "Unfinished tests: 1\n0 passed, 0 failed")) << run.output;
    EXPECT_EQ(surviving_family_members(), 0);
    EXPECT_TRUE(ended(shell("rm pids ready started"), 0));
  }
}

TEST_F(TestCommand, SparesChildrenThatItInherited) {
  fill_matrix();
  EXPECT_TRUE(ended(shell("sh -c 'sleep 600 & echo $! > pid; exec bin/fastlock test' && kill $(cat pid)"), 0));
}

TEST_F(TestCommand, NamesWhatIsWrongWithTheSelection) {
  add_test("near.light.hash.Passes", "true");
  EXPECT_TRUE(ended(fastlock({"test", "--target", "nea"}), 2, {"unknown target 'nea'", "near, near-far, absent"}));
  EXPECT_TRUE(ended(fastlock({"test", "--target", "absent"}), 2, {"absent is not configured"}));
  EXPECT_TRUE(ended(fastlock({"test", "--mode", ""}), 2, {"unknown mode ''", "light, heavy"}));
  EXPECT_TRUE(ended(fastlock({"test", "--suite", "host"}), 2, {"unknown suite 'host'", "hash, wait"}));
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Pass"}), 2, {"'near.light.hash.Pass'"}));
  EXPECT_TRUE(ended(fastlock({"test", "--mode", "light"}), 2, {"no tests for target near, mode light, suite wait"}));
}

TEST_F(TestCommand, NeedsTestsOnlyInTheSuitesThatATargetHas) {
  edit("matrix.json", R"("directory": "targets/far")", R"("directory": "targets/far", "suites": ["wait"])");
  add_test("near.light.hash.Passes", "true");
  add_test("near.light.wait.Passes", "true");
  EXPECT_TRUE(ended(fastlock({"test", "--mode", "light"}), 2, {"target near-far, mode light, suite wait\n"}));
  add_test("near-far.light.wait.Passes", "true");
  EXPECT_TRUE(ended(fastlock({"test", "--mode", "light"}), 0, {"near-far light QEMU - 1 ok\n", "3 passed"}));
  EXPECT_TRUE(ended(fastlock({"test", "--mode", "light", "--suite", "hash"}), 0, {"1 passed"}));
  EXPECT_TRUE(ended(fastlock({"test", "--target", "near-far", "--suite", "hash"}), 2, {"no tests for", "suite hash"}));
}

TEST_F(TestCommand, NeedsTheToolsOfTheSelectedTargetsOnly) {
  fill_matrix();
  fs::remove(root() / "tools/qemu-sample");
  EXPECT_TRUE(ended(fastlock({"test"}), 2, {"near-far needs tools/qemu-sample", "qemu-user"}));
  fs::remove(root() / "tools/sample-g++");
  EXPECT_TRUE(ended(fastlock({"test"}), 2, {"near-far needs tools/sample-g++", "g++-sample"}));
  EXPECT_TRUE(ended(fastlock({"test", "--target", "near"}), 0));
}

TEST_F(TestCommand, RefusesATestOutsideEveryCell) {
  fill_matrix();
  add_test("near.light.hsah.Lost", "false");
  EXPECT_TRUE(ended(fastlock({"test"}), 2, {"near.light.hsah.Lost needs", "suite label"}));
}

TEST_F(TestCommand, RefusesADamagedTree) {
  add_to_ctest_file("add_test(");
  EXPECT_TRUE(ended(fastlock({"test"}), 2, {"CTest cannot list"}));
  edit("matrix.json", "]}]}", "");
  EXPECT_TRUE(ended(fastlock({"test"}), 2, {"matrix.json is damaged"}));
  fs::remove(root() / "matrix.json");
  EXPECT_TRUE(ended(fastlock({"test"}), 2, {"matrix.json"}));
}

TEST_F(Fastlock, NeverSucceedsIfItsOutputIsLost) {
  fill_matrix();
  for (const std::string arguments : {"test --out out", "report out", "--version", "--help", "test --help"}) {
    EXPECT_TRUE(ended(shell("bin/fastlock " + arguments + " > /dev/full"), 2, {"cannot write to standard output"}));
  }
  add_test("near.light.hash.Fails", "false");
  EXPECT_TRUE(ended(shell("bin/fastlock test > /dev/full"), 1, {"cannot write to standard output"}));
}

}  // namespace
}  // namespace fastlock::cli
