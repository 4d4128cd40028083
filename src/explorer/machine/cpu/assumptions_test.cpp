// Tests the check of the emulator.
#include "explorer/machine/cpu/assumptions.hpp"

#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

TEST(Emulator, DoesWhatTheExplorerAssumes) {
  for (const Isa* isa : all_isas) EXPECT_EQ(error_from([&] { with_checked_emulator(*isa); }), "(no error)");
}

TEST(Emulator, IsRefusedWithTheAssumptionThatFails) {
  const Assumption wrong[] = {{"loads come in pairs", Architecture::riscv64, "lw a0, 8(a1)", "load 0x8/4, load 0xc/4"}};
  EXPECT_TRUE(mentions(error_from([&] { check_assumptions(riscv64, wrong); }),
                       {"riscv64 code on Unicorn 2.", "assumes that loads come in pairs", "gave 'load 0x8/4', not"}));
  EXPECT_EQ(error_from([&] { check_assumptions(aarch64, wrong); }), "(no error)");
}

TEST(Emulator, ReportsTheAddressOfAMisalignedAtomicInstruction) {
  const Assumption cases[] = {
      {"", Architecture::aarch64, "mov x1, 12; mov sp, x1; ldaxr x0, [sp]", "load 0xc/8, a fault"},
      {"", Architecture::aarch64, "mov x3, 1 << 50; add x3, x3, 1; ldxrh w0, [x3]", "wild load 0x4000000000001"},
      {"", Architecture::riscv64, "li t6, 12; lr.d a0, (t6)", "load 0xc/8, a fault"},
      {"", Architecture::riscv64, "li a3, (1 << 50) + 1; lr.w a0, (a3)", "wild load 0x4000000000001"}};
  for (const Isa* isa : {&aarch64, &riscv64})
    EXPECT_EQ(error_from([&] { check_assumptions(*isa, cases); }), "(no error)");
}

}  // namespace
}  // namespace fastlock::explorer
