// Runs the project's own litmus tests, and tests the readers of litmus tests and of herd7's logs.
#include <filesystem>

#include "base/files.hpp"
#include "explorer/litmus/litmus_run.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer::litmus {
namespace {

std::string result_of(std::string_view text, std::uint64_t schedules = 500) {
  const Test test = parse_test(text);
  return format_result(test, run_test(test, schedules, 1));
}

std::vector<std::string> own_tests() {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(FASTLOCK_EXPLORER_SOURCES "/litmus/tests"))
    names.insert(entry.path().stem());
  return {names.begin(), names.end()};
}

// Each states what its architecture allows (exists) or guarantees (~exists, forall).
class Litmus : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Litmus, ::testing::ValuesIn(own_tests()), parameter_name);

TEST_P(Litmus, Holds) {
  const std::string text =
      read_file(concat(FASTLOCK_EXPLORER_SOURCES "/litmus/tests/", GetParam(), ".litmus"), limits::litmus_file);
  EXPECT_TRUE(mentions(result_of(text, 3000), {"\nOk\n"}));
}

constexpr std::string_view sample = R"(AArch64 sample
{ 0:X1=x; 1:X1=x; }
 P0          | P1          ;
 MOV W0,#-2  | LDR W2,[X1] ;
 STR W0,[X1] |             ;
exists (1:X2=0 /\ [x]=-2)
)";

std::string sample_with(std::string_view from, std::string_view to) {
  std::string text(sample);
  return text.replace(text.find(from), from.size(), to);
}

TEST(LitmusReader, PrintsStatesAsHerdDoes) {
  EXPECT_EQ(result_of(sample),
            "Test sample Allowed\nStates 2\n1:X2=0; [x]=-2;\n1:X2=-2; [x]=-2;\nOk\n"
            "Condition exists (1:X2=0 /\\ [x]=-2)\nObservation sample Sometimes 1 1\n\n");
}

TEST(LitmusReader, ReadsAFileAsPeopleSaveIt) {
  std::string windows = "\xef\xbb\xbf\r\n";
  for (const std::string_view line : trimmed_lines(sample)) windows += concat("\t", line, "  \r\n\r\n");
  for (const std::string& text :
       {windows, lower_case(sample), sample_with("{", "\"about\"\nCycle=Fre\n(* a\ncomment *) {")}) {
    EXPECT_TRUE(mentions(result_of(text), {"States 2\n1:X2=0; [x]=-2;\n1:X2=-2; [x]=-2;\n", "sample Sometimes"}));
  }
}

TEST(LitmusReader, ListsExtraLocationsAndNamesAddresses) {
  EXPECT_TRUE(mentions(result_of(sample_with("exists", "locations [0:X1;]\nexists")), {"0:X1=x; 1:X2=0; [x]=-2;"}));
}

TEST(LitmusReader, GivesTheLineOfEachError) {
  const std::array<std::string_view, 3> cases[] = {
      {"AArch64", "PPC", "line 1: expected X86_64, AArch64 or RISCV"},
      {"0:X1", "0:Q1", "line 2: expected an integer register"},
      {"1:X1=x;", "2:X1=x;", "line 3: thread 2 has initial values but no column"},
      {"| P1", "| P2", "line 3: column 2 must be headed P1"},
      {"LDR W2,[X1] ;", "LDR W2,[X1]", "line 4: a row of code must end in ';'"},
      {"STR W0,[X1] |", "STR W0,[X1]", "line 5: this row has 1 cell"},
      {"STR W0", "FROB W0", "line 5: unrecognized instruction mnemonic"},
      {"STR W0,[X1]", "B nowhere", "line 5: 'nowhere' is not a label"},
      {"STR W0,[X1]", "a: .incbin x", "line 5: 'a: .incbin x' is a directive"},
      {"(1:X2", "(5:X2", "line 6: the test has no thread 5"},
      {"-2)", "-2", "line 6: expected ')', but the file ends"},
      {"exists", "(* exists", "line 6: this comment is never closed"},
      {"0:X1=x;", "", "P0 does not run to its end: a store to 0x0"},
      {"STR W0,[X1]", "SVC #0", "cannot make a system call"},
      {"STR W0,[X1]", "again: B again", "limit of 100000 instructions"},
  };
  for (const auto& each : cases) {
    EXPECT_TRUE(mentions(error_from([&] { result_of(sample_with(each[0], each[1])); }), {std::string(each[2])}));
  }
  EXPECT_TRUE(
      mentions(error_from([] { result_of(sample_with("(1:", std::string(100'000, '('))); }), {"nested too deeply"}));
}

TEST(HerdLog, FindsAStateThatItDoesNotListWhateverTheOrderOfItsParts) {
  const litmus::Test test = parse_test(sample);
  const auto log = parse_herd_log(
      "\xef\xbb\xbfTest sample Allowed\r\nStates 1\r\nx=-2;  1:x2=0x0;\r\nOk\r\nObservation sample Always 1 0\r\n");
  EXPECT_TRUE(log.at("sample").meets_condition);
  EXPECT_EQ(forbidden_states(test, run_test(test, 500, 1), log.at("sample")),
            std::vector<std::string>{"1:X2=-2; [x]=-2;"});
}

TEST(HerdLog, GivesTheLineOfEachError) {
  const std::array<std::string_view, 2> cases[] = {
      {"hello\n", "no 'Test NAME' line"},
      {"\nTest a\nOk\n", "line 3: expected 'States N'"},
      {"Test a\nStates 2\nx=1;\nNo\n", "line 4: expected a state"},
      {"Test a\nStates 2\nx=1;\n", "line 3: the log ends after 1 of this test's 2 states"},
      {"Test a\nStates 1\nx=1;\nTest a\nStates 1\nx=2;\n", "line 6: test a is in the log twice"},
  };
  for (const auto& each : cases)
    EXPECT_TRUE(mentions(error_from([&] { parse_herd_log(each[0]); }), {std::string(each[1])}));
}

}  // namespace
}  // namespace fastlock::explorer::litmus
