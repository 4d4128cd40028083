// Tests the decoders against a table.
#include "explorer/tests/support.hpp"

namespace fastlock::explorer {
namespace {

Instruction decoded(const Isa& isa, const std::string& source) {
  const std::string code = assemble(isa, source);
  return isa.decode(Disassembler(isa), {reinterpret_cast<const std::uint8_t*>(code.data()), code.size()});
}

TEST(Decoder, KnowsArmOrderings) {
  EXPECT_EQ(decoded(aarch64, "ldar w0, [x1]").order, (Order{.acquire = true, .after_releases = true}));
  EXPECT_EQ(decoded(aarch64, "ldapr w0, [x1]").order, Order{.acquire = true});
  EXPECT_EQ(decoded(aarch64, "stlur w0, [x1, #4]").order, Order{.release = true});
  EXPECT_EQ(decoded(aarch64, "ldaddal w0, wzr, [x1]").order, (Order{.release = true, .no_result = true}));
  EXPECT_EQ(decoded(aarch64, "caslb w3, w0, [x1]").operand, 3);
  EXPECT_EQ(decoded(aarch64, "dmb ishld").fence, load_fence);
  EXPECT_EQ(decoded(aarch64, "dmb ishst").fence, store_fence);
  EXPECT_EQ(decoded(aarch64, "casp x0, x1, x2, x3, [x4]").operation, Operation::compare_and_swap_pair);
  EXPECT_EQ(decoded(aarch64, "stxp w5, x0, x1, [x4]").operation, Operation::store_exclusive_pair);
  for (const char* source : {"dmb nsh", "mrs x0, sctlr_el1", "ptrue p0.b"}) {
    EXPECT_EQ(decoded(aarch64, source).operation, Operation::unsupported) << source;
  }
}

TEST(Decoder, KeepsLoadedDataOutOfAWrittenBackBase) {
  EXPECT_EQ(decoded(aarch64, "ldp x29, x30, [sp], #16").loaded, only(29) | only(30));
  EXPECT_EQ(decoded(aarch64, "stp x29, x30, [sp, #-16]!").writes, 0U);
}

TEST(Decoder, KnowsRiscVOrderings) {
  EXPECT_EQ(decoded(riscv64, "fence.tso").fence, (Fence{.load_load = true, .load_store = true, .store_store = true}));
  EXPECT_EQ(decoded(riscv64, "fence iorw, ow").fence, (Fence{.load_store = true, .store_store = true}));
  EXPECT_EQ(decoded(riscv64, "amoswap.w zero, a0, (a1)").operation, Operation::swap_as_store);
  EXPECT_EQ(decoded(riscv64, "amoswap.w.aq zero, a0, (a1)").operation, Operation::update);
  EXPECT_EQ(decoded(riscv64, "lw a0, 0(a1)").late.signed_to, 8);
  EXPECT_EQ(decoded(riscv64, "lwu a0, 0(a1)").late.signed_to, 0);
}

TEST(Decoder, KnowsTheInstructionsThatAreAlwaysIllegal) {
  EXPECT_EQ(decoded(aarch64, "dcps1 #0xdead").operation, Operation::trap);
  EXPECT_EQ(decoded(aarch64, "hlt #1").operation, Operation::trap);
  EXPECT_EQ(decoded(riscv64, ".word 0xffffffff").operation, Operation::trap);
}

TEST(Decoder, RefusesWhatOnlySomeVersionsOfTheEmulatorRun) {
  for (const char* source : {"movbeq (%rax), %rdx", "pclmulqdq $1, %xmm1, %xmm0", "xsave (%rbx)", "wrfsbase %rax"})
    EXPECT_EQ(decoded(x86_64, source).operation, Operation::unsupported) << source;
  EXPECT_EQ(decoded(x86_64, "crc32w (%rax), %edx").operation,
            Operation::ordinary);  // It differs from movbe by a prefix.
}

// A schedule depends on each instruction's registers, and LLVM's versions do not list the same ones.
TEST(Decoder, GivesTheSameWithEveryVersionOfLlvm) {
  EXPECT_EQ(decoded(aarch64, "scvtf d0, x11, #53").reads, only(11));
  EXPECT_EQ(decoded(aarch64, "hint #40").writes, 0U);
  for (const auto& [isa, expected] : {std::pair{&aarch64, 0x2aae1fc66143475bULL}, {&riscv64, 0xb6c59b48e6b52361ULL}}) {
    const Disassembler disassembler(*isa);
    std::uint64_t hash = 0;
    for (std::uint64_t seed = 1; seed <= 50'000; ++seed) {
      const auto word = static_cast<std::uint32_t>(mix(seed));
      const Instruction each = isa->decode(disassembler, {reinterpret_cast<const std::uint8_t*>(&word), sizeof word});
      if (each.operation == Operation::unsupported) continue;
      for (const std::uint64_t part : std::initializer_list<std::uint64_t>{
               static_cast<std::uint64_t>(each.operation), each.reads, each.writes, each.loaded, each.addressing,
               each.late.slot, each.late.signed_to, each.size, each.is_call, each.may_wait, each.may_be_late})
        hash = mix(hash + part + 1);
    }
    EXPECT_EQ(hash, expected) << isa->name << ". A change to a decoder's answers needs a new revision";
  }
}

TEST(Decoder, KnowsX86LockedInstructions) {
  for (const char* source : {"lock cmpxchgw %cx, %fs:(%rdi)", "xchgb %al, (%rdi)", "lock cmpxchg16b (%rdi)"}) {
    EXPECT_TRUE(decoded(x86_64, source).order.locked) << source;
  }
  EXPECT_FALSE(decoded(x86_64, "xchgq %rax, %rbx").order.locked);
  EXPECT_FALSE(decoded(x86_64, "movb $0xf0, (%rdi)").order.locked);
  EXPECT_EQ(decoded(x86_64, "sfence").operation, Operation::ordinary);
  EXPECT_EQ(decoded(x86_64, "pause").operation, Operation::pause);
}

}  // namespace
}  // namespace fastlock::explorer
