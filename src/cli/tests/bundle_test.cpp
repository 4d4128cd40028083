// fastlock bundle and the installed command, end to end: both must work far from the build tree.
#include "cli/tests/sample_tree.hpp"

namespace fastlock::cli {
namespace {

class Elsewhere : public SampleTree {
 protected:
  Elsewhere() {
    edit("matrix.json", R"("light", "heavy")", R"("light")");
    edit("matrix.json", R"("cpu": "here")", R"("cpu": ")" + first_line(shell("uname -m").output) + '"');
    write_file(root() / "targets/data", "payload");
    write_script("targets/reads", R"sh(test "$(cat "$DATA")" = payload)sh");
    write_script("targets/fails", "echo broken; exit 1");
    const auto data = replace_all((root() / "targets/data").string(), "$", "\\$");
    for (const std::string target : {"near", "near-far"}) {
      add_program_test(target + ".light.hash.Reads", "targets/reads", "ENVIRONMENT \"DATA=" + data + '"');
      add_program_test(target + ".light.wait.It's", "targets/fails");
    }
  }

  void unpack_bundle(const std::string& target) {
    ASSERT_TRUE(ended(fastlock({"bundle", "--target", target, "--out", "b.tar.gz"}), 0));
    ASSERT_TRUE(ended(shell("rm -r targets && mkdir 'a board' && tar -xzf b.tar.gz -C 'a board'"), 0));
  }
};

TEST_F(Elsewhere, ABundleRunsAndItsResultsComeBack) {
  write_script("targets/hangs", "exec sleep 600");
  write_script("targets/empty", "echo '[  PASSED  ] 0 tests.'");
  fs::copy_file("/bin/true", root() / "targets/dynamic");
  add_program_test("near.light.wait.Hangs", "targets/hangs", "TIMEOUT 1");
  add_test_with_proof("near.light.wait.HasNoCase", "targets/empty");
  add_program_test("near.light.wait.Dynamic", "targets/dynamic");
  unpack_bundle("near");
  const auto run = shell("'a board/fastlock-near/run.sh' --out back");
  EXPECT_TRUE(ended(run, 1, {"| broken", "\n1 passed, 3 failed\n"}));
  EXPECT_TRUE(ended(fastlock({"report", "back", "--out", "report"}), 1,
                    {"HUNG near.light.wait.Hangs", "NOT RUN near.light.wait.HasNoCase", "| broken",
                     "not tested: near.light.wait.Dynamic", "near light native 1 ok 3/3 FAILED"}));
  EXPECT_TRUE(ended(fastlock({"report", "report", "--out", "back"}), 2, {"holds a board's results"}));
  EXPECT_TRUE(ended(shell("'a board/fastlock-near/run.sh' near.light.hash.Reads"), 0, {"\n1 passed, 0 failed"}));
  EXPECT_TRUE(ended(shell("'a board/fastlock-near/run.sh' Reads"), 2, {"no test named 'Reads'"}));
}

TEST_F(Elsewhere, ABundleNeverPassesWhatIsNotApplicable) {
  write_script("targets/lacks", "echo 'NOT APPLICABLE: needs wait'; exit 77");
  write_script("targets/fails", "exit 77");
  add_program_test("near.light.wait.Lacks", "targets/lacks", "SKIP_RETURN_CODE 77");
  unpack_bundle("near");
  const std::string closing = "\n1 passed, 1 failed, 1 not applicable\n";
  EXPECT_TRUE(ended(shell("'a board/fastlock-near/run.sh' --out back"), 1, {closing}));
  EXPECT_TRUE(ended(fastlock({"report", "back"}), 1, {"NOT RUN near.light.wait.It's", closing}));
  EXPECT_TRUE(ended(shell("'a board/fastlock-near/run.sh' near.light.wait.Lacks"), 3));
}

TEST_F(Elsewhere, ABoardsLogIsNeverGreenIfItIsCutOff) {
  write_script("targets/fails", "true");
  unpack_bundle("near");
  ASSERT_TRUE(ended(shell("'a board/fastlock-near/run.sh' --out back"), 0));
  const auto whole = read("back/board.log");
  const auto report_with = [&](const std::string& text) {
    write_file(root() / "back/board.log", text);
    return fastlock({"report", "back"});
  };
  EXPECT_TRUE(ended(report_with("\uFEFF" + replace_all(whole, "\n", " \r\n\r\n")), 0, {"\n2 passed"}));
  EXPECT_TRUE(ended(report_with(whole.substr(0, whole.rfind("test "))), 1, {"Unfinished tests: 1"}));
  for (const auto& torn :
       {whole.substr(0, whole.rfind("exited")), whole.substr(0, whole.rfind("ted")) + std::string(9, '\0')}) {
    EXPECT_TRUE(ended(report_with(torn), 1, {"line 11 is cut off", "\n1 passed, 0 failed, 1 unfinished"}));
  }
  EXPECT_TRUE(ended(report_with(replace_all(whole, "test 0 exited", "test 0")), 2, {"board.log, line 10"}));
  EXPECT_TRUE(ended(report_with(replace_all(whole, "bundle ", "bundle x")), 2, {"another bundle"}));
  EXPECT_TRUE(ended(report_with(""), 2, {"no 'version' line"}));
}

TEST_F(Elsewhere, ABundleNeedsItsCpuOrSaysThatItWasEmulated) {
  unpack_bundle("near-far");
  EXPECT_TRUE(ended(shell("'a board/fastlock-near-far/run.sh'"), 2, {"these tests are for there"}));
  EXPECT_TRUE(ended(shell("FASTLOCK_EMULATOR='env A=1' 'a board/fastlock-near-far/run.sh' --out back"), 1));
  EXPECT_TRUE(ended(fastlock({"report", "back"}), 1, {"near-far light QEMU 1 ok 1/1 FAILED"}));
}

TEST_F(Elsewhere, ABundleNeedsABuiltStaticTarget) {
  EXPECT_TRUE(ended(fastlock({"bundle"}), 2, {"--target"}));
  fs::remove(root() / "targets/fails");
  EXPECT_TRUE(ended(fastlock({"bundle", "--target", "near"}), 2, {"is missing"}));
  edit("matrix.json", R"("sanitizers": "")", R"("sanitizers": "thread")");
  EXPECT_TRUE(ended(fastlock({"bundle", "--target", "near"}), 2, {"sanitizers"}));
}

TEST_F(Elsewhere, AnInstalledCommandCanBeMovedAndNeedsNoCompiler) {
  ASSERT_TRUE(ended(fastlock({"install-matrix", "prefix"}), 0));
  ASSERT_TRUE(ended(shell("mv bin prefix && mv prefix 'moved $prefix' && rm -r targets tools/sample-g++ *.*"), 0));
  EXPECT_TRUE(ended(shell("'moved $prefix/bin/fastlock' test --out out"), 1, {"| broken", "\n2 passed, 2 failed"}));
  EXPECT_TRUE(contains(read("out/results.json"), "c0ffee"));
}

TEST_F(Elsewhere, AnInstalledSanitizerTargetUsesSetarchOnlyWhereItIsAllowed) {
  edit("matrix.json", R"("sanitizers": "")", R"("sanitizers": "thread")");
  write_script("targets/says", "echo \"randomisation ${RANDOMISATION-on}\"; false");
  add_command("near.light.hash.BuiltWith", {"setarch", "-R", root() / "targets/says"});
  add_command("near.light.hash.BuiltWithout", {root() / "targets/says"});
  ASSERT_TRUE(ended(fastlock({"install-matrix", "prefix"}), 0));
  ASSERT_TRUE(ended(shell("mv bin prefix"), 0));
  const std::string test = "PATH=$PWD/tools:$PATH prefix/bin/fastlock test near.light.hash.";
  write_script("tools/setarch", "echo Operation not permitted; exit 1");
  EXPECT_TRUE(ended(shell(test + "BuiltWith"), 1, {"| randomisation on"}));
  write_script("tools/setarch", "shift; RANDOMISATION=off exec \"$@\"");
  EXPECT_TRUE(ended(shell(test + "BuiltWithout"), 1, {"| randomisation off"}));
}

TEST_F(Elsewhere, EveryWayOfRunningATestWantsTheSameProofOfItsPass) {
  const std::map<std::string, std::string> scripts{{"Proves", "echo PASSED: it"},
                                                   {"Lacks", "echo NOT APPLICABLE: needs wait; exit 77"},
                                                   {"IsSilent", "exit 0"},
                                                   {"ProvesAnother", "echo PASSED: another"},
                                                   {"ProvesAndFails", "echo PASSED: it; exit 1"},
                                                   {"ProvesAndDies", "echo PASSED: it; kill -TERM $$"},
                                                   {"Skips", "echo PASSED: it; exit 77"}};
  std::string names;
  for (const auto& [name, script] : scripts) {
    write_script("targets/" + name, script);
    add_test_with_proof("near.light.hash.With" + name, "targets/" + name, "SKIP_RETURN_CODE 77");
    names += " near.light.hash.With" + name;
  }
  const std::string closing = "\n1 passed, 5 failed, 1 not applicable";
  const std::string reason = "exit status 0, but it never printed 'PASSED: it'";
  const Strings of_runner{closing, "NOT RUN near.light.hash.WithIsSilent: " + reason};
  const Strings of_ctest{"5 tests failed out of 7", "WithLacks (Skipped)", "NOT RUN: " + reason};
  const std::string ctest = FASTLOCK_CTEST " -R With --output-on-failure";
  EXPECT_TRUE(ended(shell("bin/fastlock test" + names), 1, of_runner));
  EXPECT_TRUE(ended(shell(ctest), 8, of_ctest));
  ASSERT_TRUE(ended(fastlock({"install-matrix", "prefix"}), 0));
  unpack_bundle("near");
  EXPECT_TRUE(ended(shell("'a board/fastlock-near/run.sh' --out back" + names), 1, {closing, reason}));
  EXPECT_TRUE(ended(fastlock({"report", "back"}), 1, of_runner));
  EXPECT_TRUE(ended(shell("mv bin prefix && prefix/bin/fastlock test" + names), 1, of_runner));
}

TEST_F(Elsewhere, ABoardsHistogramIsReadFromAProgramThatPrintsNoJson) {
  edit("matrix.json", R"("hash", "wait")", R"("hash", "wait", "stress")");
  write_script("targets/old",
               "echo 'scenario old: 10 samples, 4 overlapped, 0.250 s, seed 41'\n"
               "echo '   10  (1, 2)  acceptable   a reason'");
  for (const std::string target : {"near", "near-far"}) add_program_test(target + ".light.stress.old", "targets/old");
  unpack_bundle("near");
  shell("'a board/fastlock-near/run.sh' --out back");
  ASSERT_TRUE(ended(fastlock({"report", "back", "--out", "out"}), 1));
  EXPECT_TRUE(holds(read("out/report.html"), {"4 of 10", "acceptable: a reason", "<dt>seed</dt><dd>41"}));
}

TEST_F(Elsewhere, ALostLogCostsOnlyItsOwnTest) {
  unpack_bundle("near");
  shell("'a board/fastlock-near/run.sh' --out back; rm back/logs/1.txt");
  EXPECT_TRUE(ended(fastlock({"report", "back"}), 1, {"It's: exit status 1", "logs/1.txt", "\n1 passed, 1 failed\n"}));
  fs::remove(root() / "back/logs/0.txt");
  EXPECT_TRUE(ended(fastlock({"report", "back"}), 1, {"NOT RUN near.light.hash.Reads: its log is lost"}));
}

TEST_F(Elsewhere, ABoardsRunOfChosenTestsIsWholeAndSparesAnEarlierFailure) {
  unpack_bundle("near");
  const std::string run = "'a board/fastlock-near/run.sh' --out back";
  ASSERT_TRUE(ended(shell(run), 1));
  EXPECT_TRUE(ended(shell(run + " near.light.hash.Reads"), 0, {"kept in"}));
  EXPECT_TRUE(ended(fastlock({"report", "back", "--out", "out"}), 0, {"\n1 passed, 0 failed\n"}));
  EXPECT_TRUE(ended(fastlock({"report", "out", "back/earlier-1"}), 1, {"| broken"}));
  EXPECT_TRUE(ended(shell(run + " near.light.hash.Reads > /dev/full"), 2, {"cannot write to standard output"}));
  EXPECT_FALSE(fs::exists(root() / "back/earlier-2"));
  EXPECT_TRUE(ended(shell("'a board/fastlock-near/run.sh' --out out"), 2, {"holds the results of fastlock itself"}));
}

TEST_F(Elsewhere, ABoardsDirectoryTakesOneRunAtATime) {
  write_script("targets/fails", R"(./run.sh near.light.hash.Reads; printf '\033[2J status %s\n' $?; false)");
  unpack_bundle("near");
  write_file(root() / "a board/fastlock-near/results/running", "1\n");  // As a power cut leaves it.
  EXPECT_TRUE(ended(shell("'a board/fastlock-near/run.sh'"), 1, {"another run is writing", "| ?[2J status 2"}));
}

}  // namespace
}  // namespace fastlock::cli
