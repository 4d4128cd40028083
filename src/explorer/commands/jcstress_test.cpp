// Runs fastlock jcstress as a user does, on Debian's JDKs.
#include "explorer/jcstress/jdk.hpp"
#include "explorer/tests/explorer_command.hpp"

namespace fastlock::explorer {
namespace {

class JcstressCommand : public ExplorerCommand {
 protected:
  // ci/test unpacks a JDK for each architecture that it builds for, and has the host's own.
  static bool lacks_jdk(const Isa& isa) {
    if (std::getenv("FASTLOCK_NO_SKIP") && contains(guest_architectures(), isa.name) && &isa != &x86_64) return false;
    const fs::path unpacked = fs::path(FASTLOCK_PROGRAM).parent_path() / "../jdk" / isa.name;
    return !fs::exists(FASTLOCK_JAVA_CASES) || (!fs::exists(unpacked) && !jcstress::debians_jdk(isa, {}));
  }

  std::string jcstress(const std::string& target, Strings arguments,
                       const std::string& classes = FASTLOCK_JAVA_CASES ".jar") const {
    arguments.insert(arguments.begin(), {"jcstress", "--jobs", "1", "--target", target, "--class-path", classes});
    return fastlock(arguments);
  }

  // From a test's heading to the next blank line.
  static std::string part_about(const std::string& report, const std::string& test) {
    const std::size_t start = std::min(report.find(test + ": "), report.size());
    return report.substr(start, report.find("\n\n", start) - start) + "\n";
  }

  void expect_message_passing_only_without_volatile(const std::string& target) const {
    const std::string report = jcstress(target, {"--schedules", "2000", "Messages.Plain", "Messages.Volatile"});
    EXPECT_TRUE(mentions(report, {"exit 0\n", "2 tests: 2 passed"}));
    EXPECT_TRUE(mentions(part_about(report, "Plain"),
                         {"2000 schedules (interpreter 666, C1 667, C2 667)", "  (1, 0)  interesting  the flag"}));
    EXPECT_TRUE(
        mentions(part_about(report, "Volatile"), {"  (0, 0)  ", "  (0, 1)  acceptable  in order\n", "  (1, 1)  "}));
    EXPECT_FALSE(mentions(part_about(report, "Volatile"), {"(1, 0)"}));
  }
};

TEST_F(JcstressCommand, ShowsMessagePassingOnArmOnlyWithoutVolatile) {
  if (lacks_jdk(aarch64)) GTEST_SKIP() << "run ci/jdk";
  expect_message_passing_only_without_volatile("aarch64");
}

TEST_F(JcstressCommand, ShowsMessagePassingOnRiscvOnlyWithoutVolatile) {
  if (lacks_jdk(riscv64)) GTEST_SKIP() << "run ci/jdk";
  expect_message_passing_only_without_volatile("riscv64");
}

// The test that fails comes second, and its replay has neither the first nor the class path.
TEST_F(JcstressCommand, ExplainsAForbiddenOutcomeAndReplaysItInGdb) {
  if (lacks_jdk(aarch64) || !find_debugger()) GTEST_SKIP() << "run ci/jdk, and install gdb-multiarch";
  fs::copy(FASTLOCK_JAVA_CASES, in_scratch("classes"), fs::copy_options::recursive);
  const std::string report = jcstress(
      "aarch64-lse",
      {"--tier", "interpreter", "--schedules", "300", "--save", "saved", "--out", "out", "Counter", "Unreleased"},
      "classes");
  EXPECT_TRUE(mentions(report, {"exit 1\n", "           1  (1, 0)  forbidden ", "FAILED: outcome (1, 0) is forbidden",
                                "Make the store in Unreleased.write (Messages.java:66) a release",
                                "load Box.data -> 0 OLD", "2 tests: 1 passed, 1 failed"}));
  EXPECT_FALSE(mentions(report, {"[0x"}));
  EXPECT_FALSE(mentions(report, {"Team."}));
  EXPECT_TRUE(mentions(read_file(in_scratch("out/results.json")),
                       {"aarch64-lse.jcstress.explore.cases.Messages.Unreleased", "evidence/"}));
  fs::remove_all(in_scratch("classes"));
  EXPECT_TRUE(mentions(
      fastlock({"replay", "saved", "--gdb", "--", "-batch", "-ex", "monitor accesses", "-ex", "monitor where"}),
      {"FAILED: outcome (1, 0)", "load of Box.data in Unreleased.read (Messages.java:73) -> 0 OLD",
       " is in the harness"}));
}

TEST_F(JcstressCommand, NamesBothMethodsOfADeadlock) {
  if (lacks_jdk(riscv64)) GTEST_SKIP() << "run ci/jdk";
  EXPECT_TRUE(mentions(jcstress("riscv64", {"--tier", "c1", "Crossed"}),
                       {"exit 1\n", "FAILED: deadlock: ", " in Crossed.leftFirst and ", " in Crossed.rightFirst\n",
                        " locked in Crossed.leftFirst (Locks.java:44)", "    ObjectMonitor::enter\n",
                        "    Crossed.rightFirst (Locks.java:54)\n"}));
}

TEST_F(JcstressCommand, JudgesActorsThatDoNotReturn) {
  if (lacks_jdk(x86_64)) GTEST_SKIP() << "run ci/jdk";
  const std::string report =
      jcstress("x86_64", {"--tier", "c1", "--schedules", "12", "PlainSpin", "Sleeper", "Quitter", "NoSignal"});
  EXPECT_TRUE(mentions(part_about(report, "PlainSpin"), {"(STALE)       interesting", "(TERMINATED)", "PASSED"}));
  EXPECT_TRUE(mentions(part_about(report, "Sleeper"), {"          12  (ERROR)", "PASSED"}));
  EXPECT_TRUE(mentions(part_about(report, "Quitter"), {"FAILED: the VM exited before the actors had finished"}));
  EXPECT_TRUE(mentions(report, {"exit 1\n", "4 tests: 2 passed, 1 failed, 1 not run"}));
}

TEST_F(JcstressCommand, JudgesWarmUpTooAndLetsASpinWaitForASleeper) {
  if (lacks_jdk(x86_64)) GTEST_SKIP() << "run ci/jdk";
  const std::string report = jcstress("x86_64", {"--jvm-option=-XX:+UseG1GC", "--tier", "interpreter", "--schedules",
                                                 "3", "OnlyOnce", "WaitsForSleeper"});
  EXPECT_TRUE(mentions(part_about(report, "OnlyOnce"), {"FAILED: outcome (1, 0) is not in the table"}));
  EXPECT_TRUE(mentions(part_about(report, "WaitsForSleeper"), {"PASSED"}));
}

TEST_F(JcstressCommand, IsInconclusiveIfATierNeverRanAnActor) {
  if (lacks_jdk(x86_64)) GTEST_SKIP() << "run ci/jdk";
  EXPECT_TRUE(mentions(
      jcstress("x86_64", {"--jvm-option=-XX:TieredStopAtLevel=1", "--jvm-option=-XX:CompileCommand=exclude,*::second",
                          "--schedules", "10", "Counter"}),
      {"exit 3\n", "has no C2, so that tier is left out",
       "INCONCLUSIVE: no schedule failed, but second was not compiled by C1"}));
}

TEST_F(JcstressCommand, AnAuditCatchesC2sUnlockWithoutItsRelease) {
  if (lacks_jdk(aarch64)) GTEST_SKIP() << "run ci/jdk";
  const std::string report = fastlock({"audit", "--jobs", "1", "--target", "aarch64-lse", "--tier", "c2", "--schedules",
                                       "300", "--class-path", FASTLOCK_JAVA_CASES, "Counter"});
  Strings rows;
  for (const std::string& line : split_lines(report)) {
    const std::vector<std::string_view> parts = words(line);
    rows.push_back(join({parts.begin(), parts.end()}, " "));
  }
  EXPECT_TRUE(
      mentions(join(rows, "\n"),
               {"exit 0\n", "C2's unlock in Counter.second (Locks.java:25) casl release caught: a wrong outcome",
                "C2's lock in Counter.second (Locks.java:25) casal release not shown to be needed"}));
}

TEST_F(JcstressCommand, NamesWhatIsWrongWithItsOptions) {
  if (lacks_jdk(x86_64)) GTEST_SKIP() << "run ci/jdk";
  EXPECT_TRUE(mentions(fastlock({"jcstress"}), {"exit 2\n", "--class-path is missing"}));
  EXPECT_TRUE(mentions(jcstress("arm", {}), {"exit 2\n", "unknown target"}));
  EXPECT_TRUE(
      mentions(jcstress("riscv64", {"--sysroot", "."}), {"exit 2\n", "no JDK for riscv64. Run ci/jdk riscv64"}));
  EXPECT_TRUE(mentions(jcstress("x86_64", {"--java-home", "."}), {"exit 2\n", "has bin/java"}));
  EXPECT_TRUE(mentions(jcstress("x86_64", {"--jvm-option=-Xcomp"}), {"exit 2\n", "--tier"}));
  EXPECT_TRUE(mentions(jcstress("x86_64", {"--jvm-option", "-XX:+NoSuchThing"}),
                       {"exit 2\n", "the VM did not start", "Unrecognized VM option"}));
}

}  // namespace
}  // namespace fastlock::explorer
