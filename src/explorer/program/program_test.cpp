// Tests the ELF reader.
#include "explorer/program/program.hpp"

#include <endian.h>

#include "base/elf_segments.hpp"
#include "explorer/program/program_texts.hpp"
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

template <typename Change>
std::string refusal_after(Change change) {
  TinyElf elf(riscv64, "nop");
  change(elf);
  return error_from([&] { parse_elf(elf.bytes()); });
}

TEST(ElfReader, ReadsSegmentsAndMovesAPositionIndependentProgram) {
  TinyElf elf(aarch64, "nop");
  const Program fixed = parse_elf(elf.bytes());
  EXPECT_EQ(fixed.isa, &aarch64);
  EXPECT_EQ(fixed.entry, TinyElf::code_address);
  ASSERT_EQ(fixed.segments.size(), 2U);
  EXPECT_TRUE(fixed.segments[0].executable && !fixed.segments[0].writable && fixed.segments[1].writable);

  elf.header.e_type = ET_DYN;
  const Program moved = parse_elf(elf.bytes());
  EXPECT_NE(moved.bias, 0U);
  EXPECT_EQ(moved.segments[1].address, TinyElf::data_address + moved.bias);
}

TEST(ProgramTexts, NameAScriptsInterpreter) {
  EXPECT_EQ(script_interpreter("#!/bin/sh -e\nexit"), (Strings{"/bin/sh", "-e"}));
  EXPECT_EQ(script_interpreter("\xef\xbb\xbf#! /usr/bin/env  -S python3 -u \r\n"), (Strings{"python3", "-u"}));
  EXPECT_EQ(script_interpreter("# A comment\n#!/bin/sh"), Strings{});
}

TEST(ProgramTexts, ListGoogleTestsTests) {
  EXPECT_EQ(
      tests_in_listing("Running main() from gtest_main.cc\n  banner\nseed 4: Queue/0.  # TypeParam = int\n  Pushes\n"
                       "Each/Lock.\n  Excludes/0  # GetParam() = \"a b.\"\n"),
      (Strings{"Queue/0.Pushes", "Each/Lock.Excludes/0"}));
}

TEST(ElfReader, SaysWhyItRefusesAFile) {
  EXPECT_TRUE(mentions(error_from([] { parse_elf("#!/bin/sh\n"); }), {"not an ELF file"}));
  EXPECT_TRUE(mentions(refusal_after([](TinyElf& elf) { elf.segments[1].p_type = PT_INTERP; }),
                       {"its interpreter has no name"}));
  EXPECT_TRUE(mentions(refusal_after([](TinyElf& elf) { elf.header.e_machine = EM_PPC64; }), {"another architecture"}));
  EXPECT_TRUE(mentions(refusal_after([](TinyElf& elf) { elf.header.e_ident[EI_CLASS] = ELFCLASS32; }), {"64-bit"}));
  EXPECT_TRUE(mentions(refusal_after([](TinyElf& elf) { elf.header.e_ident[EI_OSABI] = ELFOSABI_FREEBSD; }),
                       {"not for Linux"}));
  EXPECT_TRUE(mentions(refusal_after([](TinyElf& elf) { elf.header.e_type = ET_REL; }), {"not an executable"}));
  EXPECT_TRUE(mentions(refusal_after([](TinyElf& elf) { elf.header.e_entry = 0; }), {"no entry point"}));
  EXPECT_TRUE(
      mentions(refusal_after([](TinyElf& elf) { elf.segments[1].p_memsz = ~0ULL; }), {"outside the addresses"}));
  EXPECT_TRUE(
      mentions(refusal_after([](TinyElf& elf) { elf.segments[1].p_vaddr = TinyElf::code_address; }), {"overlap"}));
  EXPECT_TRUE(mentions(refusal_after([](TinyElf& elf) { elf.header.e_phoff = ~0ULL; }), {"truncated"}));
}

// The runner asks this of the programs for i686 and s390x too.
TEST(ElfReader, FindsTheSegmentsOfA32BitBigEndianFile) {
  struct {
    Elf32_Ehdr header;
    Elf32_Phdr segment;
  } elf{};
  std::memcpy(elf.header.e_ident, ELFMAG "\1\2\1", 7);
  elf.header.e_phoff = htobe32(sizeof elf.header);
  elf.header.e_phnum = htobe16(2);  // The second is cut off.
  elf.segment.p_type = htobe32(PT_INTERP);
  elf.segment.p_memsz = htobe32(0x1234);
  const auto segments = elf_segments({reinterpret_cast<const char*>(&elf), sizeof elf});
  ASSERT_EQ(segments.size(), 1U);
  EXPECT_EQ(segments[0].type, PT_INTERP);
  EXPECT_EQ(segments[0].size, 0x1234U);
}

TEST(ElfReader, RefusesEveryTruncation) {
  const std::string whole = TinyElf(x86_64, "nop").bytes();
  for (std::size_t size = SELFMAG; size < whole.size(); ++size) {
    EXPECT_TRUE(mentions(error_from([&] { parse_elf(whole.substr(0, size)); }), {"truncated"})) << size;
  }
}

}  // namespace
}  // namespace fastlock::explorer
