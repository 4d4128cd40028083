// Runs fastlock audit as a user does, on a guest with notes written into a copy of its source.
#include <fstream>
#include <map>

#include "base/files.hpp"
#include "explorer/tests/explorer_command.hpp"

namespace fastlock::explorer {
namespace {

class AuditCommand : public ExplorerCommand, public ::testing::WithParamInterface<std::string> {
 protected:
  using Notes = std::map<std::string, std::string>;  // By the tag that each replaces.

  explicit AuditCommand(std::string program = "barriers") : program_(std::move(program)) {}

  void write_source(const Notes& notes, std::string_view line_end = "\n") const {
    std::string text = source_;
    for (const auto& [tag, note] : notes) text.replace(text.find(tag), tag.size(), note);
    std::ofstream file(in_scratch(program_ + ".c"), std::ios::binary);
    for (const std::string_view line : split(text, '\n')) file << line << line_end;
  }

  std::string guest() const { return guest_path(GetParam(), program_); }
  std::string audit(Strings options = {}, const std::string& name = "correct") const {
    options.insert(options.begin(), {"audit", "--schedules", "600"});
    options.insert(options.end(), {"--", guest(), name});
    return fastlock(options);
  }

  std::string place_of(std::string_view tag) const {
    return concat(program_, ".c:", split(std::string_view(source_).substr(0, source_.find(tag)), '\n').size());
  }

  // The results of the line's orderings, on each CPU model, with repeats left out.
  std::string results_of(const std::string& report, std::string_view tag) const {
    std::size_t column = 0;
    std::string results;
    for (const std::string_view row : split(report, '\n')) {
      if (row.starts_with("source ")) column = row.find("result");
      if (!row.starts_with(place_of(tag) + " ") || row.ends_with("  executed")) continue;
      if (results != row.substr(column)) results += row.substr(column);
    }
    return results;
  }

  const Notes reasons_{{"<needless>", "audit(fence lock): join orders it"}, {"<unreached>", "audit(unreached): rare"}};

 private:
  std::string program_;
  std::string source_ = read_file(concat(FASTLOCK_EXPLORER_SOURCES "/tests/guests/audit/", program_, ".c"));
};
INSTANTIATE_TEST_SUITE_P(, AuditCommand, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST_P(AuditCommand, CatchesNeededBarriersAndFailsOnTheRest) {
  write_source({});
  const std::string report = audit({"--jobs", "1"});
  EXPECT_TRUE(mentions(report, {"exit 1\n", "; 2 without a reason\n", "does not make it safe to remove", "FAILED: "}));
  EXPECT_EQ(results_of(report, "<needed>"), "caught by the program: abort") << report;
  EXPECT_EQ(results_of(report, "<wrapped>"), "caught by the program: abort");
  EXPECT_TRUE(results_of(report, "<lock>").starts_with("caught by the program: "));
  EXPECT_EQ(results_of(report, "<unlock>"), GetParam() == "x86_64" ? "" : "caught by the program: abort");
  EXPECT_EQ(results_of(report, "<needless>"), "not shown to be needed, and NO REASON is given");
  EXPECT_EQ(results_of(report, "<unreached>"), "never executed, and NO REASON is given");
  EXPECT_EQ(audit({"--jobs", "3"}), report);
}

TEST_P(AuditCommand, PassesOnceEachSurvivorHasAReason) {
  write_source(reasons_);
  const std::string report = audit();
  EXPECT_TRUE(mentions(report, {"exit 0\n", "; 0 without a reason\n"}));
  EXPECT_FALSE(contains(report, "RISC-V manual")) << report;
  EXPECT_EQ(results_of(report, "<needless>"), "not shown to be needed: join orders it");
  EXPECT_EQ(results_of(report, "<unreached>"), "never executed: rare");
}

TEST_P(AuditCommand, ClaimsNothingForAnExhaustiveSearchThatDidNotFinish) {
  write_source(reasons_);
  const std::string report = audit({"--exhaustive", "--preemptions", "all", "--seconds", "0.001"});
  EXPECT_TRUE(mentions(report, {"exit 3\n", "did not finish, because the time ran out", "INCONCLUSIVE: "}));
  EXPECT_FALSE(contains(report, ": exhaustive")) << report;
}

TEST_P(AuditCommand, ReadsAReasonOfSeveralLinesWithWindowsLineEnds) {
  write_source({{"<above>", concat("audit(fence, lock, ", GetParam(), "): join")},
                {"<needless>", "orders it"},
                {"<unreached>", "audit(unreached): rare"}},
               "\r\n");
  const std::string report = audit();
  EXPECT_TRUE(mentions(report, {"exit 0\n"}));
  EXPECT_EQ(results_of(report, "<needless>"), "not shown to be needed: join orders it");
}

TEST_P(AuditCommand, AReasonCoversOnlyItsOrderingsAndArchitectures) {
  const char* other = GetParam() == "x86_64" ? "riscv64" : "x86_64";
  write_source({{"<needless>", concat("audit(acquire unreached): no. audit(fence lock ", other, "): no")},
                {"<unreached>", "audit(fence lock): no"}});
  EXPECT_TRUE(mentions(audit(), {"exit 1\n", "; 2 without a reason\n"}));
}

TEST_P(AuditCommand, RefusesAProgramThatFailsAlready) {
  write_source(reasons_);
  const std::string report = audit({}, "broken");
  EXPECT_TRUE(mentions(report, {"exit 1\n", "FAILED: the program does not pass with nothing weakened"}));
  EXPECT_EQ(report.find("caught"), std::string::npos) << report;
  EXPECT_EQ(report.find("survivor"), std::string::npos) << report;
  EXPECT_TRUE(mentions(run_printed(report, "search for it: "), {"exit 1\n", "check failed: counter == 3"}));
}

TEST_P(AuditCommand, NamesTheLineOfABadNoteAndASourceThatIsMissing) {
  EXPECT_TRUE(mentions(audit(), {"exit 2\n", "reads the program's sources", "barriers.c: No such file"}));
  write_source({{"<needless>", "audit(fense): a slip"}});
  EXPECT_TRUE(mentions(audit(), {"exit 2\n", place_of("<needless>") + ": audit(...) has the unknown word 'fense'"}));
}

TEST_P(AuditCommand, NeverPassesWithNothingToAudit) {
  write_source({});
  EXPECT_TRUE(mentions(audit({"--ignore", "."}), {"exit 2\n", "found no atomic or barrier instruction", "--ignore"}));
}

TEST_P(AuditCommand, SaysWhenItChangesTheProgramsEnvironment) {
  write_source({});
  EXPECT_EQ(audit({}, "broken").find("fast bins are off") != std::string::npos, GetParam() == "riscv64");
}

TEST_P(AuditCommand, RunsFromTheExplorersOwnProgramWhichRefusesABadPlan) {
  write_source(reasons_);
  const std::string explorer = fs::path(FASTLOCK_PROGRAM).replace_filename("fastlock-explorer");
  EXPECT_TRUE(mentions(run({explorer, "audit", "--", guest(), "broken"}), {"exit 1\n", "does not pass with nothing"}));
  EXPECT_TRUE(mentions(run({explorer, "audit-plan", "100", "1", "1", "99"}), {"exit 2\n", "not the plan of an audit"}));
}

TEST_P(AuditCommand, RefusesBadOptions) {
  write_source({});
  EXPECT_TRUE(mentions(audit({"--target", "x86_64"}), {"exit 2\n", "--target is for the matrix"}));
  EXPECT_TRUE(mentions(audit({"--exhaustive", "--reorderings", "0"}), {"exit 2\n", "needs --reorderings 1 or more"}));
  EXPECT_TRUE(mentions(audit({"--cpu", "z80"}), {"exit 2\n", "--cpu "}));
  EXPECT_TRUE(mentions(audit({"--ignore", "nowhere"}), {"exit 2\n", "--ignore needs a directory, not nowhere"}));
  EXPECT_TRUE(mentions(audit({"--ignore", ""}), {"exit 2\n", "--ignore needs a directory, not ''"}));
  EXPECT_TRUE(mentions(fastlock({"audit", "--schedules", "99", "--", guest()}), {"exit 2\n", "--schedules"}));
  EXPECT_TRUE(mentions(fastlock({"audit", "--env", "A=1"}), {"exit 2\n", "need a program"}));
}

class RareBarriers : public AuditCommand {
 protected:
  RareBarriers() : AuditCommand("rare_barriers") { write_source({}); }

  // With the smallest sample, and on AArch64 with the CPU on which threads can switch inside an exchange.
  std::string audit_rare(Strings options, const std::string& name = "correct") const {
    options.insert(options.begin(), {"audit", "--schedules", "100"});
    if (GetParam() == "aarch64") options.insert(options.end(), {"--cpu", "llsc"});
    options.insert(options.end(), {"--", guest(), name});
    return fastlock(options);
  }

  const Strings enough_{"--exhaustive", "--reorderings", "1"};
};
INSTANTIATE_TEST_SUITE_P(, RareBarriers, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST_P(RareBarriers, AreCaughtByTheExhaustiveSearchWhenSamplesMissThem) {
  const std::string caught = "caught by the program: abort, in the exhaustive search";
  const std::string report = audit_rare(enough_);
  EXPECT_EQ(results_of(report, "<fence>"), caught) << report;
  if (GetParam() != "x86_64") {
    EXPECT_EQ(results_of(report, "<release>"), caught);
  }
  EXPECT_EQ(results_of(report, "<needless>"), "not shown to be needed, and NO REASON is given");
  EXPECT_TRUE(mentions(
      report, {"exit 1\n", "\n" + place_of("<needless>") + ", the ",
               "It assumes:", ": no failure without it: exhaustive, with any number of preemptions, at most 1 reor"}));
  EXPECT_FALSE(contains(report, place_of("<fence>") + ", the ")) << report;
}

TEST_P(RareBarriers, AreNotBlamedForARareFailureOfTheProgramItself) {
  const std::string report = audit_rare(enough_, "broken");
  EXPECT_TRUE(mentions(report, {"exit 1\n", "does not pass with nothing weakened", " explore --exhaustive --reord"}));
  EXPECT_FALSE(contains(report, "caught")) << report;
}

class GeneratedCode : public AuditCommand {
 protected:
  GeneratedCode() : AuditCommand("generated") { write_source({}); }

  std::string audit_case(const std::string& name, Strings options = {}) const {
    if (GetParam() == "aarch64") options.insert(options.end(), {"--cpu", "lse"});
    return audit(options, name);
  }

  // With single spaces.
  static std::string generated_rows(const std::string& report) {
    std::string rows;
    for (const std::string_view row : split(report, '\n')) {
      if (!row.starts_with("generated+") || contains(row, ", the ")) continue;
      for (const auto& word : words(row)) rows += concat(word, " ");
      rows.back() = '\n';
    }
    return rows;
  }

  static std::string row(std::string_view offset, std::string_view result) {
    const std::map<std::string, std::string> fences{
        {"x86_64", "mfence"}, {"aarch64", "dmb ish"}, {"riscv64", "fence rw, rw"}};
    return concat("generated+", offset, " ", fences.at(GetParam()), " fence ", result, "\n");
  }

  const std::string caught_ = row("0x40", "caught by the program: abort");
  const std::string survivor_ = row("0x80", "not shown to be needed");
  const Strings no_sources_{"--ignore", "/"};
};
INSTANTIATE_TEST_SUITE_P(, GeneratedCode, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST_P(GeneratedCode, IsAuditedBesideTheSourcesAndItsSurvivorsOnlyWarn) {
  const std::string report = audit_case("needless");
  EXPECT_EQ(generated_rows(report), caught_ + survivor_) << report;
  EXPECT_EQ(results_of(report, "<compiled>"), "caught by the program: abort");
  EXPECT_TRUE(mentions(report, {"exit 0\n", "warning: the audit does not vouch for 1 barrier in generated code"}));
}

TEST_P(GeneratedCode, AlonePassesOnlyIfEachBarrierIsCaught) {
  const std::string passed = audit_case("needed", no_sources_);
  EXPECT_EQ(generated_rows(passed), caught_) << passed;
  EXPECT_TRUE(mentions(passed, {"exit 0\n", "only the barriers that a schedule ran"}));

  const std::string report = audit_case("needless", {"--ignore", "/", "--exhaustive", "--reorderings", "1"});
  EXPECT_EQ(generated_rows(report), caught_ + survivor_) << report;
  EXPECT_TRUE(mentions(report, {"exit 3\n", "\ngenerated+0x80, the fence of ", ": no failure without it: exhaustive",
                                "INCONCLUSIVE: the audit does not vouch for 1 barrier"}));
}

// The second fence is needed, and takes the first one's address. The first must not get the credit.
TEST_P(GeneratedCode, ThatIsWrittenDuringSchedulesRunsAsItIsAndIsNotAudited) {
  const std::string report = audit_case("patched", no_sources_);
  EXPECT_FALSE(contains(report, "caught by")) << report;
  EXPECT_TRUE(mentions(report, {"exit 3\n", "not audited: 1 atomic or barrier instruction that the program generated",
                                "1 of 1 site executed; 0 caught", "does not vouch for 2 barriers"}));
}

class LoneBits : public AuditCommand {
 protected:
  LoneBits() : AuditCommand("lone_bits") {}

  // The lines that flag a site.
  static std::string flags_in(const std::string& report) {
    std::string flags;
    for (const std::string_view line : split(report, '\n')) {
      if (contains(line, " of this lone ")) flags += concat(line, "\n");
    }
    return flags;
  }

  std::string needless_flags() const {
    return concat("warning: ", place_of("<lone acquire>"), ": a CPU may ignore the acquire of this lone sc.w.aq\n",
                  "warning: ", place_of("<lone release>"), ": a CPU may ignore the release of this lone lr.w.rl\n");
  }

  std::string lock_flag() const {
    return place_of("<lock>") + ": a CPU may ignore the acquire of this lone sc.w.aq, and the program fails without it";
  }
};

std::vector<std::string> riscv_if_built() {
  return contains(guest_architectures(), "riscv64") ? Strings{"riscv64"} : Strings{};
}
INSTANTIATE_TEST_SUITE_P(, LoneBits, ::testing::ValuesIn(riscv_if_built()), parameter_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(LoneBits);

TEST_P(LoneBits, AreEachFlaggedAndFailTheAuditIfTheProgramNeedsThem) {
  write_source({});
  const std::string report = audit({}, "lone_bits");
  EXPECT_TRUE(mentions(report, {"exit 1\n", "; 0 without a reason\n", "memory_order_acquire on failure too",
                                "FAILED: the program needs 1 ordering that a CPU may ignore"}));
  EXPECT_EQ(flags_in(report), concat("FAILED: ", lock_flag(), "\n", needless_flags()));
}

TEST_P(LoneBits, OnlyWarnIfTheyAreAcceptedOrNotShownToBeNeeded) {
  write_source({{"<lock>", "audit(lone): our core honours it"}});
  const std::string report = audit({}, "lone_bits");
  EXPECT_TRUE(mentions(report, {"exit 0\n", "The RISC-V manual promises no ordering"}));
  EXPECT_EQ(flags_in(report), concat("warning: ", lock_flag(), ": our core honours it\n", needless_flags()));
}

}  // namespace
}  // namespace fastlock::explorer
