// Tests which comments count as notes, and for which line.
#include "explorer/audit/source_notes.hpp"

#include <fstream>

#include "base/files.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

class SourceFile {
 public:
  explicit SourceFile(const std::string& text) { std::ofstream(path_) << text; }

  std::string reason_at(unsigned line) { return notes_.at(path_, line).reason_for("fence", "aarch64"); }
  unsigned line_in_asm(unsigned line, std::string_view name) { return notes_.line_in_asm(path_, line, name); }

 private:
  ScratchDirectory scratch_;
  std::string path_ = scratch_.path() / "source.c";
  SourceNotes notes_;
};

TEST(SourceNotes, ReadsScenariosAndReasons) {
  const Note note = parse_note("Pairs with x. Scenario: one, two. audit(acquire riscv64): first audit(fence): second");
  EXPECT_EQ(note.scenarios, (std::vector<std::string>{"one", "two"}));
  EXPECT_EQ(note.reason_for("acquire", "riscv64"), "first");
  EXPECT_EQ(note.reason_for("acquire", "aarch64"), "");
  EXPECT_EQ(note.reason_for("fence", "aarch64"), "second");
}

TEST(SourceNotes, RefusesANoteWithAPartMissing) {
  for (const char* comment : {"audit(fence)", "audit(fence):", "audit(): why", "audit(riscv64): why", "audit(fence"}) {
    EXPECT_TRUE(mentions(error_from([&] { parse_note(comment); }), {"needs an ordering and a reason"})) << comment;
  }
}

TEST(SourceNotes, TheNameOfAFunctionIsNoNote) {
  EXPECT_EQ(parse_note("audit(fence): see run_audit(x)").reason_for("fence", "x86_64"), "see run_audit(x)");
}

TEST(SourceNotes, AReasonDoesNotReachTheNextStatement) {
  EXPECT_EQ(SourceFile("fence();  // audit(fence): why\nfence();").reason_at(2), "");
  EXPECT_EQ(SourceFile("// audit(fence): why\n\nfence();").reason_at(3), "");
  SourceFile before_code("/* audit(fence): why */ fence();\nfence();");
  EXPECT_EQ(before_code.reason_at(1), "why");
  EXPECT_EQ(before_code.reason_at(2), "");
  EXPECT_EQ(SourceFile("* flag = 1;  // audit(fence): why\nfence();").reason_at(2), "");
}

TEST(SourceNotes, ReadsBlockComments) {
  EXPECT_EQ(SourceFile("/*\n * audit(fence): one\n *\n * two\n */\nfence();").reason_at(6), "one two");
  EXPECT_EQ(SourceFile("/* audit(fence): one\n   two */\nfence();").reason_at(3), "one two");
  EXPECT_EQ(SourceFile("fence(/* full */ 1);  // audit(fence): why").reason_at(1), "why");
}

TEST(SourceNotes, AStringHoldsNoComment) {
  EXPECT_EQ(SourceFile("f(\"\\\"// audit(fence): no\", '\"', 1'000);  // audit(fence): yes").reason_at(1), "yes");
}

TEST(SourceNotes, FindsAnInstructionInAnAsmStatement) {
  SourceFile file("asm volatile(\n  \"ldaxr %0, [%1]\\n\"\n  \"dmb ish\\n\"\n  \"dmb ish\\n\");");
  EXPECT_EQ(file.line_in_asm(1, "ldaxr"), 2U);
  EXPECT_EQ(file.line_in_asm(1, "dmb ish"), 1U);  // There are two, so neither can be told from the other.
}

}  // namespace
}  // namespace fastlock::explorer
