// Runs the project's own litmus tests, and tests the readers of litmus tests and of herd7's logs.
#include <filesystem>

#include "base/files.hpp"
#include "explorer/litmus/comparison.hpp"
#include "explorer/litmus/litmus_file.hpp"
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
  for (const auto& entry : std::filesystem::recursive_directory_iterator(FASTLOCK_EXPLORER_SOURCES "/litmus/tests")) {
    if (entry.is_regular_file()) names.insert(entry.path().stem());
  }
  return {names.begin(), names.end()};
}

// Each states what its architecture allows (exists) or guarantees (~exists, forall).
class Litmus : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(, Litmus, ::testing::ValuesIn(own_tests()), parameter_name);

Test own_test(const std::string& name) {
  const std::map<char, std::string> folders{{'a', "aarch64"}, {'r', "riscv64"}, {'x', "x86_64"}};
  return parse_test(
      read_file(concat(FASTLOCK_EXPLORER_SOURCES "/litmus/tests/", folders.at(name[0]), "/", name, ".litmus"),
                limits::litmus_file));
}

TEST_P(Litmus, HoldsInEverySchedule) {
  const litmus::Test test = own_test(GetParam());
  const AllStates all = exhaust_test(test);
  EXPECT_EQ(all.obstacle, "");
  EXPECT_TRUE(mentions(format_result(test, all.states), {"\nOk\n"}));
  EXPECT_TRUE(std::ranges::includes(all.states, run_test(test, 500, 1)));
}

TEST(LitmusSearch, SaysThatASpinWithNoEndLeftOnlyASample) {
  const AllStates all = exhaust_test(parse_test(R"(AArch64 spin
{ 0:X1=x; 1:X1=x; }
 P0          | P1          ;
 MOV W0,#1   | L:          ;
 STR W0,[X1] | LDR W0,[X1] ;
 STR WZR,[X1]| CBZ W0,L    ;
exists (1:X0=1)
)"));
  EXPECT_TRUE(mentions(all.obstacle, {"spins for ever"}));
  EXPECT_EQ(all.states.size(), 1U);
}

void expect_that_hashing_loses_nothing(const Test& test) {
  for (const Bounds bounds : {Bounds{1, 0, 0}, Bounds{0, 2, 0}, Bounds{1, 2, 0}, Bounds{2, 1, 1}}) {
    const AllStates plain = exhaust_test(test, bounds, false);
    EXPECT_EQ(plain.obstacle, "") << test.name;
    EXPECT_EQ(format_result(test, exhaust_test(test, bounds).states), format_result(test, plain.states));
  }
}

TEST(ExhaustiveSearch, ReachesTheSameLitmusStatesWithAndWithoutHashing) {
  for (const std::string& name : own_tests()) expect_that_hashing_loses_nothing(own_test(name));
  const char* collection = std::getenv("FASTLOCK_LITMUS_DIR");
  if (!collection || *collection == '\0') return;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(collection)) {
    if (entry.path().extension() == ".litmus")
      expect_that_hashing_loses_nothing(parse_test(read_file(entry.path(), limits::litmus_file)));
  }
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
      {"STR W0,[X1]", "a: .incbin x", "line 5: '.incbin x' is a directive"},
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

// Each case is a test with one final state, and then that state and the verdict as herd7 prints them.
void expect_results(std::initializer_list<std::array<std::string_view, 2>> cases) {
  for (const auto& each : cases) {
    std::string result;
    const std::string error = error_from([&] { result = result_of(each[0], 20); });
    EXPECT_TRUE(mentions(result + error, {concat("States 1\n", each[1], "\n")})) << each[0];
  }
}

TEST(LitmusReader, NarrowsValuesAndConstantsToTheirTypes) {
  expect_results({
      {"AArch64 t\n{ uint64_t y; }\nP0;\nMOV X0,#-3;\nMOV W1,#-3;\nforall 0:X0=0xfffffffd /\\ 0:X1=-3",
       "0:X0=-3; 0:X1=-3;\nOk"},
      {"AArch64 t\n{ 0:X0=0x500000007; long 0:X1=0x100000000; int64_t 0:X2; }\nP0;\nLSR X2,X0,#32;\n"
       "forall 0:X0=7 /\\ 0:X1=0 /\\ 0:X2=5",
       "0:X0=7; 0:X1=0; 0:X2=5;\nOk"},
      {"RISCV t\n{ uint16_t a=-2; char b=200; }\nP0;\nnop;\nforall a=-2 /\\ b=200", "[a]=65534; [b]=-56;\nOk"},
      {"AArch64 t\n{ uint8_t 0:X0=x; }\nP0;\nNOP;\nexists 0:X0=0", "0:X0=x;\nNo"},
      {"AArch64 t\n{ 0:X0=0x100000001; 0:X1=1; }\nP0;\nNOP;\nexists 0:X0=0:X1", "0:X0=1; 0:X1=1;\nNo"},
      {"RISCV t\n{ 0:x6=011; }\nP0;\nli x5,011;\nforall 0:x5=11 /\\ 0:x6=11", "0:x5=11; 0:x6=11;\nOk"},
  });
}

TEST(LitmusReader, ReadsArraysAddressesAndSpecialRegisters) {
  expect_results({
      {"AArch64 t\n{ 0:X0=v; int16_t v[40]; y=4; }\nP0;\nMOV W1,#-1;\nSTRH W1,[X0,#64]!;\n"
       "locations [0:X0; y]\nforall v[32]=-1",
       "0:X0=v+64; [y]=4; v[32]=-1;\nOk"},
      {"RISCV t\n{ int v[2]={5,6}; int *p=&v; 0:fp=p }\nP0;\nld a0,0(fp);\nsw x0,4(a0);\nforall v={5,0} /\\ p=v",
       "[p]=v; v={5,0};\nOk"},
      {"AArch64 t\n{ 0:SP=16; }\nP0;\nSUB SP,SP,#4;\nforall 0:SP=12 /\\ 0:XZR=0", "0:XZR=0; 0:SP=12;\nOk"},
      {"AArch64 t\n{ %p=x; 0:X1=9; x=3; }\nP0;\nLDR W0,[%p];\nADD W%sum,W0,#1;\nforall %sum=4", "0:X3=4;\nOk"},
      {"AArch64 t\n{ 0:X0=P0:.here; 0:X1=NOP; ins_t 0:X2; }\nP0;\n.here: B out;\nout: LDR W2,[X0];\n"
       "locations [0:X0; 0:X1; 0:X2]",
       "0:X0=label:\"P0:.here\"; 0:X1=NOP; 0:X2=instr:\"B .+4\";\nOk"},
  });
}

TEST(LitmusReader, ReadsEveryFormOfCondition) {
  expect_results({
      {"RISCV t\n{ x=1; }\nP0;\nnop;\nforall x<>2 /\\ x!=3 /\\ x==1 /\\ (x=2 => false)", "[x]=1;\nOk"},
      {"RISCV t\n{ x=1; }\nP0;\nnop;\nforall x=2 /\\ true => true\n<< for another tool >>", "[x]=1;\nNo"},
      {"RISCV t (* a { *)\nsome words\n(* open\n{ }\nP0; (* a (* b *) c *)\nnop;\n", "\nOk"},
  });
  EXPECT_TRUE(
      mentions(result_of(sample_with("exists (1:X2=0 /\\", "filter 1:X2=0 exists (")), {"States 1\n[x]=-2;\n"}));
  EXPECT_TRUE(mentions(result_of(sample_with("exists", "filter 1:X2=7 exists")), {"States 0\nNo\n"}));
}

TEST(LitmusReader, ReadsHerdsSpellingsOfInstructions) {
  expect_results({
      {"AArch64 t\nVariant=telechat\n{ 0:X1=x; x=5; }\nP0;\nLDR W0,[X1,X2,SXTW];\nRET;\nMOV W0,#1;\nforall 0:X0=5",
       "0:X0=5;\nOk"},
      {"RISCV t\n{ }\nP0;\nla A0,x; ori t0,x0,5000;\namoadd.w.aq.rl x0,t0,(a0);\nlw.aq.rl t1,0(a0);\nforall 0:t1=5000 "
       "/\\ x=5000",
       "0:x6=5000; [x]=5000;\nOk"},
      {"X86_64 t\n{ }\nP0;\nmov $2,[x];\nlock; inc (x);\nmovl (x),EBX;\nshl 1,%ebx;\nmovl $3,%eax;\n"
       "lock cmpxchgl (x),%ebx;\nforall x=6",
       "[x]=6;\nOk"},
  });
}

TEST(LitmusReader, LeavesOutARunThatSpinsForEver) {
  EXPECT_TRUE(mentions(result_of("RISCV t\n{ 0:a0=x; 1:a0=x; 1:t0=1; }\nP0 | P1;\nL: lw t0,0(a0) | sw t0,0(a0);\n"
                                 "beq t0,x0,L | sw x0,0(a0);\nforall 0:t0=1",
                                 100),
                       {"States 1\n0:x5=1;\nOk\n"}));
}

TEST(LitmusReader, NamesTheFeatureThatItRefuses) {
  const std::array<std::string_view, 3> cases[] = {
      {"AArch64", "X86", "line 1: this test needs 32-bit x86"},
      {"{", "Variant=mixed,VMSA\n{", "line 2: this test needs page tables"},
      {"{", "Variant=novel\n{", "line 2: this test needs a variant of herd7 ('novel')"},
      {"{", "{ [PTE(x)]=(valid:0);", "line 2: this test needs page tables"},
      {"1:X1=x", "1:X1=x:red", "line 2: this test needs memory tags"},
      {"| P1", "| P0.F", "line 3: this test needs faults"},
      {"1:X2=0", "Fault(P1,x)", "line 6: this test needs faults"},
      {"0:X1=x; 1:X1=x; }\n P0          | P1          ;", "0:X1=P1:L; 1:X1=x; }\nP0|P1;|L:;", "self-modifying code"},
      {"{", "{ __int128 x;", "128-bit value"},
      {"{", "{ float x;", "line 2: 'float' is not an integer type"},
      {"{", "{ int v[257];", "line 2: an array must have from 1 to 1024 bytes"},
      {"{", "{ int v[2]={1};", "line 2: 'v' needs 2 values, not 1"},
      {"{", "{ 0:X3=P1:gone;", "line 2: P1 has no label 'gone'"},
      {"{", "{ %r=1;", "'%r' is in the code of 0 threads"},
      {"{", "{ 0:X3=instr:\".incbin x\";", "line 2: '.incbin x' is a directive"},
      {"[x]=", "x[1]=", "line 6: 'x' has no element 1"},
      {"LDR W2,[X1]", "ADR X2,.+0", "1:X2 ends as the address of an instruction"},
  };
  for (const auto& each : cases) {
    EXPECT_TRUE(mentions(error_from([&] { result_of(sample_with(each[0], each[1])); }), {std::string(each[2])}));
  }
}

std::string report_of(std::string_view text, std::string_view log) {
  const Test test = parse_test(text);
  Comparison comparison;
  comparison.add(test, run_test(test, 200, 1), parse_herd_log(log).at(test.name));
  return concat(comparison.report(), comparison.agrees() ? "agrees" : "differs");
}

TEST(HerdLog, FindsAStateThatItDoesNotListWhateverTheOrderOfItsParts) {
  EXPECT_EQ(report_of(sample, "\xef\xbb\xbfTest sample Allowed\r\nStates 1\r\nx=0xfffffffe;  1:x2=0x0;\r\nOk\r\n"),
            "Forbidden sample 1:X2=-2; [x]=-2;\n"
            "Compared 1 test with herd7: 1 forbidden state, and 1 of 1 allowed states reached\ndiffers");
  EXPECT_TRUE(mentions(error_from([] { report_of(sample, "Test sample\nStates 1\n1:X3=0; x=0;\n"); }),
                       {"lists other registers or locations"}));
}

TEST(HerdLog, ForbidsNothingWhereHerdCutALoopOff) {
  EXPECT_TRUE(mentions(report_of(sample, "Test sample Allowed\nStates 1\n1:X2=0; [x]=-2;\nLoop Ok\n"),
                       {"Undecided sample 1:X2=-2; [x]=-2;\n", "0 forbidden states", "1 state undecided", "agrees"}));
}

TEST(HerdLog, ReadsEmptyStatesQuotedValuesAndOtherTestsFaults) {
  constexpr std::string_view log =
      "Test other Allowed\nStates 1\n[PTE(x)]=(oa:PA(x), valid:0); Fault(P0:L0,x); ~Fault(P1,y);\nOk\n"
      "Test empty Required\nStates 1\n\nOk\nObservation empty Always 1 0\n"
      "Test quoted Required\nStates 1\n0:X0=label:\"P0:b\"; 0:X1=instr:\"B .+8\"; v={1,0x2};\nOk\n";
  EXPECT_TRUE(mentions(report_of("AArch64 empty\n{}\nP0;\nNOP;\n", log), {"1 of 1 allowed", "agrees"}));
  EXPECT_TRUE(mentions(report_of("AArch64 empty\n{}\nP0;\nNOP;\nfilter false", log), {"Unreached empty\n"}));
  EXPECT_TRUE(mentions(report_of("AArch64 quoted\n{ 0:X0=P0:a; 0:X1=0x14000002; int v[2]={1,2}; }\nP0;\na: b: NOP;\n"
                                 "locations [0:X0; 0:X1; v]",
                                 log),
                       {"1 of 1 allowed", "agrees"}));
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
