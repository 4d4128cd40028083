// ci/fastlock installs and builds no more than its subcommand needs. What it calls here only prints its arguments.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

class CiFastlock : public SampleTree {
 protected:
  CiFastlock() {
    for (const char* program : {"ci/install", "ci/build", "build/bin/fastlock"})
      write_script(program, "echo \"${0##*/}\" \"$@\"");
    for (const char* script : {"fastlock", "matrix", "common.sh"})
      fs::copy_file(fs::path(__FILE__).parent_path() / script, root() / "ci" / script);
    write_file(root() / "toolchains/targets.txt", "near here - - - - yes\n");
  }

  std::string calls(const std::string& arguments) const { return shell("ci/fastlock " + arguments).output; }
};

TEST_F(CiFastlock, BuildsTheTargetsThatASubcommandRuns) {
  EXPECT_EQ(calls("test"), "install\nbuild\nfastlock test\n");
  EXPECT_EQ(calls("--no-install audit --target near"),
            "install --no-install --target=near\nbuild --target=near\nfastlock audit --target near\n");
  EXPECT_EQ(calls("debug near.light.A.b"),
            "install debug --target=near\nbuild --target=near\nfastlock debug near.light.A.b\n");
  EXPECT_EQ(calls("debug host.A.b"), "install debug test\nbuild all\nfastlock debug host.A.b\n");
  EXPECT_TRUE(ended(shell("ci/fastlock stress --target far"), 2, {"unknown target 'far'"}));
}

TEST_F(CiFastlock, BuildsOnlyTheCommandForTheRest) {
  for (const std::string words : {"report a", "debug", "debug --help", "audit -- mine", "audit --seed 2 -- mine"})
    EXPECT_EQ(calls(words), "install --target portable\nbuild command\nfastlock " + words + "\n");
}

TEST_F(CiFastlock, LeavesOutSanitizersThatCannotStartUnlessTheyAreNamed) {
  write_file(root() / "toolchains/targets.txt", "near here - - - - yes\nchecked host - thread - - yes\n");
  write_script("ci/deploy/check-sanitizers", "true");
  EXPECT_EQ(calls("test"), "install\nbuild\nfastlock test\n");

  write_script("ci/deploy/check-sanitizers", "false");
  EXPECT_EQ(calls("test"), "install\nci/fastlock: leaving out checked\nbuild --target=near\nfastlock test\n");
  EXPECT_EQ(shell("ci/matrix").output,
            "install\nci/matrix: leaving out checked\nbuild --target=near first\nfastlock test --build\n");
  EXPECT_TRUE(ended(shell("ci/fastlock test --target near"), 0, {"fastlock test --target near"}));
  EXPECT_TRUE(ended(shell("ci/fastlock test --target near --target checked"), 2, {"cannot build checked here"}));

  write_file(root() / "build/CMakeCache.txt", "FASTLOCK_TARGETS:STRING=near;checked\n");
  write_script("tools/cmake", "echo cmake \"$@\"");
  EXPECT_TRUE(
      ended(shell("PATH=tools:$PATH ci/fastlock test"), 0, {" -DFASTLOCK_TARGETS=near\nbuild --target=near\n"}));
}

TEST_F(CiFastlock, LeavesStdoutToTheSubcommand) { EXPECT_EQ(calls("test 2>/dev/null"), "fastlock test\n"); }

}  // namespace
}  // namespace fastlock::cli
