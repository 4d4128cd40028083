// What fastlock audit hands to the explorer for the matrix, with a script in place of the explorer.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

class MatrixAudit : public SampleTree {
 protected:
  MatrixAudit() {
    edit("matrix.json", R"("light", "heavy")", R"("light")");
    edit("matrix.json", R"("hash", "wait")", R"("explore")");
    edit("matrix.json", R"("directory": "targets/far")",
         R"("directory": "targets/far", "explorable": true, "explored": ["light"], "atomics": "lse")");
    write_script("bin/fastlock-explorer", R"(printf '%s|' "$@"; exit 3)");
    add_scenario("calm");
    add_scenario("control", "PASS_REGULAR_EXPRESSION stale");
  }

  void add_scenario(const std::string& scenario, const std::string& properties = "") {
    add_command(
        "near-far.light.explore." + scenario,
        {root() / "bin/fastlock", "explore", "--schedules", "70", "--env", "A=b c", "--", "far/stress", scenario},
        properties);
  }
};

TEST_F(MatrixAudit, HandsOverEachScenarioButNoControl) {
  const auto run = fastlock({"audit", "--schedules", "500", "--seed", "7", "--jobs", "3"});
  EXPECT_TRUE(ended(run, 3,
                    {"audit-plan|500|7|3|",
                     "|1|near-far, stress|lse||0||0|0|-1|0|1|calm|calm (light)|1|A=b c|2|far/stress|calm|70|"}));
  EXPECT_FALSE(contains(run.output, "control")) << run.output;
}

TEST_F(MatrixAudit, HandsOverTheBoundsAndMarksTheSoakAsTooLarge) {
  add_scenario("soak");
  EXPECT_TRUE(ended(fastlock({"audit", "--exhaustive", "--preemptions", "2", "--spurious", "all"}), 3,
                    {"|calm|70|0|", "|soak|70|1|1|2||all|0|120000|"}));
}

TEST_F(MatrixAudit, RefusesATargetThatTheExplorerDoesNotRun) {
  EXPECT_TRUE(ended(fastlock({"audit", "--target", "near"}), 2, {"the explorer does not run target near"}));
}

}  // namespace
}  // namespace fastlock::cli
