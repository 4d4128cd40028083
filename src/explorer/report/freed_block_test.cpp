// Tests of the check for freed memory, and of the names that a report gives to memory.
#include "explorer/report/names.hpp"
#include "explorer/tests/explorer_command.hpp"

namespace fastlock::explorer {
namespace {

class FreedMemory : public ExplorerCommand, public ::testing::WithParamInterface<std::string> {
 protected:
  std::string explore(const char* program, const char* name, Strings options = {"--schedules", "2000"}) const {
    options.insert(options.begin(), {"explore", "--jobs", "1"});
    if (GetParam() == "aarch64") options.insert(options.end(), {"--cpu", "llsc"});
    options.insert(options.end(), {"--", guest_path(GetParam(), program), name});
    return fastlock(options);
  }
};

TEST_P(FreedMemory, ARaceWithFreeGivesThreeStacksAndReplays) {
  const std::string report = explore("freed", "reader_races_free", {"--save", "saved"});
  EXPECT_TRUE(mentions(report, {"exit 1", "FAILED: use after free: a load from Node::value, in T1 at read_node",
                                "Cause: T2 freed block1 in ", "T1 used Node::value in:\n    read_node (freed.c:",
                                "    drop_node (freed.c:", "T0 allocated it in:", "    make_node (freed.c:",
                                "allocates block1", "frees block1", "does not need weak memory"}));
  EXPECT_TRUE(mentions(run_printed(report, "replay: "), {"exit 1", "FAILED: use after free: a load from Node::value"}));
}

TEST_P(FreedMemory, TheFlagTurnsTheCheckOff) {
  EXPECT_TRUE(mentions(explore("freed", "after_realloc", {"--allow-use-after-free"}), {"exit 0"}));
}

// The second free is a tail call from a thread's function, so it returns to the C library.
TEST_P(FreedMemory, ADoubleFreeIsFoundInAStrippedLibrary) {
  EXPECT_TRUE(mentions(explore("freed_dynamic", "two_frees"),
                       {"FAILED: double free: a second free of block1", "free, called from free_unless_done"}));
}

// The first call of a function then comes from the loader, which is stripped too.
TEST_P(FreedMemory, ADoubleFreeIsFoundWithLazyBinding) {
  EXPECT_TRUE(mentions(explore("freed_dynamic", "realloc_after_free", {"--env", "LD_BIND_NOW="}), {"double free: "}));
}

TEST_P(FreedMemory, ABlockKeepsItsStacksWhenItsMiddleIsGivenOut) {
  EXPECT_TRUE(mentions(explore("freed", "before_an_aligned_block"), {"T0 freed ", "T0 allocated it in:"}));
}

TEST_P(FreedMemory, AnAccessOutlivesTheFreeOnlyUnderAWeakModel) {
  if (GetParam() == "x86_64") {
    EXPECT_TRUE(mentions(explore("freed", "store_outlives", {"--schedules", "300"}), {"exit 0"}));
    return;
  }
  EXPECT_TRUE(mentions(explore("freed", "store_outlives"),
                       {"T1's store to Node::value lands after the free", "needs weak memory",
                        "Cause: a missing release. Make the store in store_then_signal"}));
  EXPECT_TRUE(mentions(explore("freed", "load_outlives"), {"T1's load from Node::value runs after the free"}));
  EXPECT_TRUE(mentions(explore("freed", "fence_too_early"),
                       {"runs after the free", "load of Node::value in fence_load_signal ("}));
}

TEST_P(FreedMemory, EveryWayToFreeAndToUseCounts) {
  EXPECT_TRUE(mentions(explore("freed", "after_memalign"), {"use after free: a load from "}));
  EXPECT_TRUE(mentions(explore("freed", "after_realloc"), {"use after free: a load from "}));
  EXPECT_TRUE(mentions(explore("freed", "after_large_block"), {"use after free: a load from "}));
  EXPECT_TRUE(mentions(explore("freed", "measure_after_free"), {"use after free: an access to "}));
  EXPECT_TRUE(mentions(explore("freed", "in_system_call"), {"use after free: the kernel reads "}));
  EXPECT_TRUE(mentions(explore("freed_dynamic", "in_memcpy"), {"use after free: an access to "}));
  EXPECT_TRUE(mentions(explore("own_allocator", "after_free"), {"use after free: a store to block1"}));
}

TEST_P(FreedMemory, CorrectProgramsPass) {
  EXPECT_TRUE(mentions(explore("freed", "ordered_uses", {"--schedules", "300"}), {"exit 0"}));
  EXPECT_TRUE(mentions(explore("own_allocator", "correct", {"--schedules", "50"}), {"exit 0"}));
  EXPECT_TRUE(mentions(explore("freed", "child_frees_its_copy", {"--schedules", "5"}), {"exit 0"}));
  for (const char* program : {"freed", "freed_dynamic"}) {
    for (const char* name : {"strings_beside_freed_blocks", "allocator_at_work"})
      EXPECT_TRUE(mentions(explore(program, name, {"--schedules", "10"}), {"exit 0"})) << program << " " << name;
  }
}

TEST_P(FreedMemory, AProgramWithNoSymbolsGetsANote) {
  std::string file = read_file(guest_path(GetParam(), "freed"));
  file.replace(offsetof(Elf64_Ehdr, e_shnum), sizeof(Elf64_Half), sizeof(Elf64_Half), '\0');
  write_file(in_scratch("stripped"), file);
  EXPECT_TRUE(mentions(fastlock({"explore", "--", "./stripped", "after_realloc"}),
                       {"exit 0", "no symbols by which to find malloc and free"}));
}

// In a static PIE, malloc is a local symbol too.
TEST_P(FreedMemory, AProgramWithOnlySomeGlobalSymbolsGetsANote) {
  std::string file = read_file(guest_path(GetParam(), "freed"));
  Elf64_Ehdr header;
  std::memcpy(&header, file.data(), sizeof header);
  for (unsigned i = 0; i < header.e_shnum; ++i) {
    Elf64_Shdr table;
    char* const place = &file.at(header.e_shoff + i * sizeof table);
    std::memcpy(&table, place, sizeof table);
    if (table.sh_type != SHT_SYMTAB) continue;
    table.sh_offset += table.sh_info * sizeof(Elf64_Sym);  // That is the first global one.
    table.sh_size = 20 * sizeof(Elf64_Sym);
    std::memcpy(place, &table, sizeof table);
  }
  write_file(in_scratch("stripped"), file);
  EXPECT_TRUE(mentions(fastlock({"explore", "--", "./stripped", "after_realloc"}), {"no symbols by which to find"}));
}

TEST_P(FreedMemory, AReportNamesMemoryOfEveryKind) {
  const std::string report = explore("named_memory", "", {"--save", "saved"});
  EXPECT_TRUE(mentions(report, {"FAILED: a load from map1, which is in memory that has been unmapped",
                                "map1: 4096 bytes that T0 mapped in "}));
  EXPECT_TRUE(mentions(fastlock({"replay", "--full", "saved"}),
                       {"store hazards[1] = 1", "store Monitor::state_ = 1", "store elements[2].link = &elements[1]",
                        "store Element::link@block2 =", "store Element::link@block3 =", "store T0's local.link =",
                        "store T0's own.link =", "store block4+8 = 1", "store map1+16 = &block4", "| write_to (",
                        "block1: 24 bytes (Monitor) that T0 allocated in operator new, called from main"}));
}

INSTANTIATE_TEST_SUITE_P(, FreedMemory, ::testing::ValuesIn(guest_architectures()), parameter_name);

TEST(ShortName, HasNoReturnTypeParametersOrTemplateArguments) {
  EXPECT_EQ(short_name("void upgrade::m<int>(int)"), "upgrade::m");
  EXPECT_EQ(short_name("std::pair<int, int> const* (anonymous namespace)::f<a<b> >(c<d>)"), "f");
  EXPECT_EQ(short_name("bool queue<int>::operator==<long>(long) const"), "queue::operator==");
  EXPECT_EQ(short_name("queue<int>::operator->() const"), "queue::operator->");
  EXPECT_EQ(short_name("operator new(unsigned long)"), "operator new");
  EXPECT_EQ(short_name("non-virtual thunk to a<int>::f()"), "non-virtual thunk to a::f");
}

}  // namespace
}  // namespace fastlock::explorer
