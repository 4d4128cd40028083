// A test that needs what its lock lacks is neither a pass nor a failure, in every report.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

class NotApplicable : public SampleTree {
 protected:
  NotApplicable() {
    add_test("near.light.hash.Passes", "true");
    for (const char* name : {"near.light.hash.Lacks", "near.light.wait.Lacks"})
      add_test(name, "echo 'NOT APPLICABLE: needs <wait>'; exit 77", "SKIP_RETURN_CODE 77");
  }
};

TEST_F(NotApplicable, IsCountedApartInEveryReport) {
  const Strings table{"near light native 1 ok, 1 n/a 1 n/a\n", "\n1 passed, 0 failed, 2 not applicable\n"};
  ASSERT_TRUE(ended(fastlock({"test", "--target", "near", "--mode", "light", "--out", "part"}), 0, table));
  ASSERT_TRUE(ended(fastlock({"report", "part", "--out", "all"}), 0, table));
  EXPECT_TRUE(holds(read("all/results.json"), {R"("verdict": "not applicable")", R"("reason": "needs <wait>")"}));
  EXPECT_TRUE(holds(read("all/junit.xml"), {R"(tests="3" failures="0" errors="0" skipped="2")",
                                            R"(<skipped message="not applicable: needs &#60;wait&#62;")"}));
  EXPECT_TRUE(holds(read("all/report.html"), {"1 passed, 0 failed, 2 not applicable", R"(<td class="">1 n/a)",
                                              "near.light.wait.Lacks", "needs &#60;wait&#62;"}));
}

TEST_F(NotApplicable, AloneIsInconclusive) {
  EXPECT_TRUE(ended(fastlock({"test", "near.light.wait.Lacks", "--repeat", "2"}), 3,
                    {"near light native 1 n/a\n", "\n0 passed, 0 failed, 1 not applicable\n"}));
}

TEST_F(NotApplicable, NeedsBothTheLineAndTheStatus) {
  add_test("near.heavy.hash.Line", "echo 'NOT APPLICABLE: needs wait'; exit 1", "SKIP_RETURN_CODE 77");
  add_test("near.heavy.wait.Status", "exit 77", "SKIP_RETURN_CODE 77");
  EXPECT_TRUE(ended(fastlock({"test", "--target", "near", "--mode", "heavy"}), 1, {"\n0 passed, 2 failed\n"}));
}

}  // namespace
}  // namespace fastlock::cli
