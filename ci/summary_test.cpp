// ci/summary turns merged results into Markdown, and does not overlook a job that left none.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

class CiSummary : public SampleTree {
 protected:
  CiSummary() {
    write_script("ci/fastlock", "");  // The command is built already.
    for (const char* script : {"summary", "common.sh"})
      fs::copy_file(fs::path(__FILE__).parent_path() / script, root() / "ci" / script);
    fs::create_directory_symlink(".", root() / "build");
    fill_matrix();
  }
};

TEST_F(CiSummary, KeepsATestsOutputAsText) {
  add_test("near.light.hash.Fails", R"(printf '```\n# <b>\r# bold'; false)");
  for (const std::string target : {"near", "near-far"})
    fastlock({"test", "--target", target, "--out", "parts/" + target});
  const auto run = shell("ci/summary parts report near near-far");
  EXPECT_TRUE(ended(run, 1, {"## fastlock: 8 passed, 1 failed\n", "near-far light QEMU", "### Failures"}));
  EXPECT_TRUE(contains(run.output, "\n      | ```\n      | # <b>\\x0d# bold\n")) << run.output;
}

TEST_F(CiSummary, BuildsNothingIfItIsGivenTheTools) {
  fastlock({"test", "--out", "parts/all"});
  write_script("ci/fastlock", "exit 9");
  fs::remove(root() / "build");
  EXPECT_TRUE(ended(shell("FASTLOCK_TOOLS=bin ci/summary parts report"), 0, {"## fastlock: 8 passed, 0 failed\n"}));
}

TEST_F(CiSummary, FailsIfAJobLeftNoResults) {
  fastlock({"test", "--target", "near", "--out", "parts/near"});
  EXPECT_TRUE(ended(shell("ci/summary parts report near"), 0, {"## fastlock: 4 passed, 0 failed\n"}));
  EXPECT_TRUE(ended(shell("ci/summary parts report near near-far"), 2, {"incomplete", "parts/near-far"}));
}

}  // namespace
}  // namespace fastlock::cli
