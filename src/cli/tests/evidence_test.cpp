// What a failure leaves under --out, end to end, and what happens if that cannot be written.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

using Evidence = SampleTree;

TEST_F(Evidence, OfAHangIsItsDumpBacktracesCoreAndProgram) {
  write_script("targets/hangs",
               "trap 'echo the dump; echo stack of thread 1: 0x10' QUIT; while :; do sleep 1 & wait; done");
  add_program_test("near.light.hash.Hangs", "targets/hangs", "TIMEOUT 1");
  ASSERT_TRUE(ended(fastlock({"test", "near.light.hash.Hangs", "--out", "out"}), 1, {"HUNG", "saved: out/evidence/"}));
  ASSERT_TRUE(ended(fastlock({"report", "out", "--out", "merged"}), 1));
  std::map<std::string, std::string> files;
  const auto merged = results("merged");
  for (const auto& file : merged.tests.at(0).evidence) {
    files[fs::path(file).filename()] = read(fs::path("merged") / file);
    EXPECT_TRUE(contains(read("merged/report.html"), "href=\"" + file));
  }
  EXPECT_EQ(files["hangs"], read("targets/hangs"));
  EXPECT_TRUE(contains(files["thread-dump.txt"], "the dump"));
  EXPECT_TRUE(contains(files["backtraces.txt"], "\n#0 ")) << files["backtraces.txt"];
  EXPECT_TRUE(files["core"].starts_with("\177ELF"));
}

TEST_F(Evidence, OfAnEmulatedHangHasACoreThatNeverTouchesTheTree) {
  write_script("targets/hangs",
               "trap 'echo stack of thread 1:' QUIT; trap 'pwd > qemu_hangs_1_$$.core; exit 1' TRAP;"
               "while :; do sleep 600 & wait; done");
  add_program_test("near-far.light.hash.Hangs", "targets/hangs", "TIMEOUT 1");
  ASSERT_TRUE(ended(fastlock({"test", "near-far.light.hash.Hangs", "--out", "out"}), 1, {"Hangs/core\n"}));
  const auto written_in = shell("cat out/evidence/*/*/core").output;
  EXPECT_FALSE(contains(written_in, root().filename().string())) << written_in;
}

TEST_F(Evidence, IsNamedWhereItIsByEachReport) {
  write_script("targets/fails", "false");
  add_program_test("near.light.hash.Fails", "targets/fails");
  fastlock({"test", "near.light.hash.Fails", "--out", "part"});
  const auto file = results("part").tests.at(0).evidence.at(0);
  EXPECT_EQ(line_after("saved: ", fastlock({"report", "part"}).output), "part/" + file);
  EXPECT_EQ(line_after("saved: ", fastlock({"report", "part", "--out", "all"}).output), "all/" + file);
  EXPECT_EQ(read("all/" + file), read("targets/fails"));
}

TEST_F(Evidence, ThatCannotBeSavedDoesNotCostTheFailure) {
  write_script("targets/fails", "echo broken; false");
  add_program_test("near.light.hash.Fails", "targets/fails");
  write_file(root() / "out/evidence", "in the way");
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Fails", "--repeat", "2", "--out", "out"}), 1,
                    {"| broken", "could not save the evidence", "failed 2 of 2 runs"}));
  const auto output = results("out").tests.at(0).output;
  EXPECT_EQ(output.find("could not save"), output.rfind("could not save")) << output;
}

TEST_F(Evidence, IsPrintedEvenIfTheResultsCanNoLongerBeSaved) {
  add_test("near.light.hash.Fails", "rm -r out; touch out; echo broken; false");
  EXPECT_TRUE(ended(fastlock({"test", "near.light.hash.Fails", "--out", "out"}), 2,
                    {"| broken", "\n0 passed, 1 failed\n", "Not a directory"}));
}

}  // namespace
}  // namespace fastlock::cli
