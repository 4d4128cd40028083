// The tests that fastlock_add_tests() makes, end to end, with scripts in place of the program and the explorer.
#include "runner/matrix/program_tests.hpp"

#include "base/error.hpp"
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

// The explorer's time suffices for 300 schedules. Only the mode `light` has a test program.
class ProgramTests : public SampleTree {
 protected:
  ProgramTests() {
    edit("matrix.json", R"("hash", "wait"],)", R"("hash", "run", "explore"],
         "suites_of_mode": {"light": ["run", "explore"], "heavy": ["hash"]},)");
    edit("matrix.json", R"("directory": "targets/near")", R"("directory": "targets/near", "explored": ["light"])");
    add_test("near.heavy.hash.Passes", "true");
    write_script("bin/fastlock-explorer", R"(
      echo "$@" > search
      while [ "$1" != -- ]; do case $1 in --schedules) count=$2;; esac; shift; done
      echo "no failure in $((count < 300 ? count : 300)) schedules under the sample model; the budget is spent")");
  }

  // As in GoogleTest, the last value of a flag counts.
  void add_program(const std::string& listing, std::uint64_t schedules, Strings arguments = {}) {
    write_script("targets/near/program", R"(
      for word; do case $word in *color=*) colour=${word#*=};; *brief=*) brief=${word#*=};; esac; done
      case $* in *list_tests) )" + listing + R"(; exit;; esac
      [ "$brief" != 1 ] || exit 0
      if [ "$colour" = yes ]; then printf '\033[0;32m[       OK ] \033[mA.B\n'; else echo '[       OK ] A.B'; fi)");
    arguments.insert(arguments.begin(), root() / "targets/near/program");
    add_to_ctest_file(
        runner::ctest_file_of({.target = "near",
                               .mode = "light",
                               .suites = {"run", "explore"},
                               .launcher = {},
                               .command = {arguments, {}, root()},
                               .explorer = {root() / "bin/fastlock", "explore"},
                               .not_explored = {},
                               .schedules = schedules,
                               .time_limit = Seconds(100),
                               .verdict_script = fs::path(__FILE__).parent_path() / "../../runner/run/verdict.sh"}));
  }

  static constexpr const char* one_case = R"(printf 'A banner\n  of two lines\nA.\n  B\n')";
};

TEST_F(ProgramTests, ARowNeedsOnlyItsOwnSuites) {
  add_program(one_case, 300);
  EXPECT_TRUE(
      ended(fastlock({"test", "--target", "near"}), 0, {"near light native - 1 ok 1 ok", "3 passed, 0 failed"}));
}

TEST_F(ProgramTests, ASearchThatRanOutOfTimeIsNoPass) {
  add_program(one_case, 1000);
  EXPECT_TRUE(ended(fastlock({"test", "Explore.A.B"}), 3,
                    {"INCONCLUSIVE near.light.Explore.A.B: the time ran out with no failure in 300 schedules, and a "
                     "pass needs 1000 schedules"}));
  EXPECT_FALSE(shell(FASTLOCK_CTEST " -R Explore.A.B").exit.succeeded());
}

TEST_F(ProgramTests, AnotherBudgetChangesWhatAPassNeedsAndTheTimeForIt) {
  add_program(one_case, 100);
  EXPECT_TRUE(ended(fastlock({"test", "Explore.A.B", "--schedules", "30"}), 0));
  EXPECT_TRUE(holds(read("search"), {"--schedules 30 --seconds 50.0 "}));
  EXPECT_TRUE(ended(fastlock({"test", "Explore.A.B", "--schedules", "400"}), 3, {"a pass needs 400 schedules"}));
  EXPECT_TRUE(holds(read("search"), {"--schedules 400 --seconds 200.0 "}));
}

TEST_F(ProgramTests, AnExhaustiveSearchHasOnlyTheTimeThatItAsksFor) {
  add_program(one_case, 100);
  fastlock({"test", "Explore.A.B", "--exhaustive", "--seconds", "7"});
  EXPECT_TRUE(holds(read("search"), {"--seconds 7 "}));
  EXPECT_FALSE(contains(read("search"), "--seconds 50"));
}

TEST_F(ProgramTests, APassIsSeenThoughTheProjectAsksForColourOrForBriefOutput) {
  add_program(one_case, 100, {"--gtest_color=yes", "--gtest_brief=1"});
  EXPECT_TRUE(ended(fastlock({"test", "Run.A.B"}), 0, {"1 passed"}));
}

TEST_F(ProgramTests, AListingThatFailsOrIsEmptyIsAnError) {
  EXPECT_THROW(add_program(concat(one_case, "; exit 1"), 100), Error);
  EXPECT_THROW(add_program("true", 100), Error);
}

}  // namespace
}  // namespace fastlock::cli
