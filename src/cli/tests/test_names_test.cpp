// Which tests a short name or a glob selects, and --list, end to end.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

class TestNames : public SampleTree {
 protected:
  TestNames() {
    for (const char* name :
         {"near.light.wait.Early", "near.heavy.wait.Early", "near.light.wait.EarlyToo", "near.light.hash.Other"})
      add_test(name, "touch ran");
  }

  Strings listed(Strings arguments) const {
    arguments.insert(arguments.begin(), {"test", "--list"});
    const auto run = fastlock(arguments);
    EXPECT_TRUE(ended(run, 0));
    return split_lines(run.output);
  }

  void leave_far_unbuilt() {
    add_to_ctest_file(R"(add_test(near-far.NOT_BUILT none)
                         set_tests_properties(near-far.NOT_BUILT PROPERTIES LABELS near-far))");
  }
};

TEST_F(TestNames, AreListedWithoutToolsAndWithoutRunningAnything) {
  fill_matrix();
  fs::remove(root() / "tools/qemu-sample");
  EXPECT_EQ(listed({"--mode", "heavy", "--suite", "wait", "--out", "out"}),
            (Strings{"near-far.heavy.wait.Passes", "near.heavy.wait.Early", "near.heavy.wait.Passes"}));
  EXPECT_FALSE(fs::exists(root() / "ran") || fs::exists(root() / "out"));
}

TEST_F(TestNames, AreListedForAShardAsItWouldRunThem) {
  ASSERT_TRUE(ended(fastlock({"test", "near", "--shard", "2/2", "--out", "out"}), 0));
  Strings ran;
  for (const auto& test : results("out").tests) ran.push_back(test.name);
  EXPECT_EQ(ran.size(), 2U);
  EXPECT_EQ(listed({"near", "--shard", "2/2"}), ran);
}

TEST_F(TestNames, MayBeShortenedToWholeParts) {
  EXPECT_EQ(listed({"Early"}), (Strings{"near.heavy.wait.Early", "near.light.wait.Early"}));
  EXPECT_EQ(listed({"light.wait", "EarlyToo"}), (Strings{"near.light.wait.Early", "near.light.wait.EarlyToo"}));
  for (const char* pattern : {"arly", "near.wait", "", "."})
    EXPECT_TRUE(ended(fastlock({"test", "Early", pattern}), 2, {concat("has the name '", pattern, "'")}));
}

TEST_F(TestNames, MayBeGlobs) {
  EXPECT_EQ(listed({"light.*Too"}), Strings{"near.light.wait.EarlyToo"});
  EXPECT_EQ(listed({"h[e]av?.*"}), Strings{"near.heavy.wait.Early"});
  EXPECT_TRUE(ended(fastlock({"test", "Early*"}), 0, {"not tested: absent", "\n3 passed"}));
  EXPECT_FALSE(contains(fastlock({"test", "near.*"}).output, "absent"));
}

TEST_F(TestNames, SelectOnlyThemselvesIfWhole) {
  for (const std::string name : {"Early.Again", "E*", "Row[1]"}) add_test("near.light.wait." + name, "true");
  for (const std::string name : {"near.light.wait.Early", "near.light.wait.E*"})
    EXPECT_EQ(listed({name}), Strings{name});
  EXPECT_EQ(listed({"Row[1]"}), Strings{"near.light.wait.Row[1]"});
}

TEST_F(TestNames, SayWhenAnOptionLeavesThemOut) {
  EXPECT_TRUE(ended(fastlock({"test", "--mode", "heavy", "EarlyToo"}), 2,
                    {"leaves out what it matches, such as near.light.wait.EarlyToo"}));
}

TEST_F(TestNames, NeverPassOverAnUnbuiltTargetThatTheyMayMatch) {
  leave_far_unbuilt();
  EXPECT_TRUE(ended(fastlock({"test", "Early"}), 1, {"NOT RUN near-far.NOT_BUILT", "\n2 passed, 1 failed"}));
  EXPECT_TRUE(ended(fastlock({"test", "--list", "Early"}), 0, {"near-far is not built"}));
  EXPECT_TRUE(ended(fastlock({"test", "Eraly"}), 2, {"Did you mean 'Early'?"}));
  EXPECT_TRUE(ended(fastlock({"test", "n???"}), 0, {"\n4 passed"}));
  add_test("near.light.hash.next", "true");  // Now that pattern matches more than a target.
  EXPECT_TRUE(ended(fastlock({"test", "n???"}), 1, {"NOT RUN near-far.NOT_BUILT"}));
}

TEST_F(TestNames, MustMatchOneTestToBeDebugged) {
  EXPECT_TRUE(ended(fastlock({"debug", "Early"}), 2, {"matches 2 tests", "\n near.heavy.wait.Early\n"}));
  write_script("tools/gdb-multiarch", R"(echo "$@")");
  write_script("program", "");
  add_program_test("near.light.hash.Only", "program");
  EXPECT_TRUE(ended(shell("PATH=$PWD/tools:$PATH bin/fastlock debug Only"), 0, {"/program\n"}));
}

}  // namespace
}  // namespace fastlock::cli
