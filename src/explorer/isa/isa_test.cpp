// Tests the decoders: against a table, and against what the emulator really reads and writes.
#include "explorer/machine/unicorn_cpu.hpp"
#include "explorer/memory/address_space.hpp"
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
  for (const char* source :
       {"casp x0, x1, x2, x3, [x4]", "stxp w5, x0, x1, [x4]", "dmb nsh", "mrs x0, sctlr_el1", "ptrue p0.b"}) {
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

TEST(Decoder, KnowsX86LockedInstructions) {
  for (const char* source : {"lock cmpxchgw %cx, %fs:(%rdi)", "xchgb %al, (%rdi)", "lock cmpxchg16b (%rdi)"}) {
    EXPECT_TRUE(decoded(x86_64, source).order.locked) << source;
  }
  EXPECT_FALSE(decoded(x86_64, "xchgq %rax, %rbx").order.locked);
  EXPECT_FALSE(decoded(x86_64, "movb $0xf0, (%rdi)").order.locked);
  EXPECT_EQ(decoded(x86_64, "sfence").operation, Operation::ordinary);
  EXPECT_EQ(decoded(x86_64, "pause").operation, Operation::pause);
}

// Runs one instruction from given registers. Every load gives a value that depends only on its address.
class SingleStep {
 public:
  using Registers = std::array<std::uint64_t, 32>;
  struct Effect {
    Registers registers{};
    std::uint64_t accesses = 0;  // A hash of the addresses, the stored values and the next instruction's address.
    bool ran = false;
  };

  explicit SingleStep(const Isa& isa) : cpu_(isa, isa.cpus.back(), space_.host(0), *this) { cpu_.save(0); }

  void place(std::uint32_t word) {
    pc_ += 64;
    space_.write(pc_, 4, word);
    cpu_.forget_translations(pc_, pc_ + 4);
  }

  Effect run(const Registers& registers) {
    cpu_.restore(0);
    for (unsigned slot = 0; slot < registers.size(); ++slot) cpu_.set(slot, registers[slot]);
    effect_ = {};
    started_ = false;
    effect_.ran = cpu_.run(pc_) == Cpu::Exit::stopped;
    for (unsigned slot = 0; slot < registers.size(); ++slot) effect_.registers[slot] = cpu_.get(slot);
    return effect_;
  }

 private:
  friend class explorer::Cpu;
  void on_instruction(Address pc) {
    effect_.accesses = mix(effect_.accesses + pc);
    if (std::exchange(started_, true)) cpu_.stop();
  }
  void on_load(Address address, unsigned) {
    effect_.accesses = mix(effect_.accesses + address);
    if (address > pc_ + 64 && address < limits::address_space) space_.write(cell_of(address), 8, mix(cell_of(address)));
  }
  void on_store(Address address, unsigned, std::uint64_t value) {
    effect_.accesses = mix(effect_.accesses + address) + value;
  }

  AddressSpace space_;
  Cpu cpu_;
  Address pc_ = 0x10000;
  bool started_ = false;
  Effect effect_;
};

// A missed input or output would lose a dependency, and so raise a false alarm.
void check_registers_against_emulator(const Isa& isa) {
  const Disassembler disassembler(isa);
  SingleStep machine(isa);
  const unsigned first_slot = &isa == &riscv64 ? 1 : 0;
  unsigned checked = 0;
  for (std::uint64_t seed = 1; checked < 10'000; ++seed) {
    const auto word = static_cast<std::uint32_t>(mix(seed));
    const std::span code(reinterpret_cast<const std::uint8_t*>(&word), sizeof word);
    const Instruction instruction = isa.decode(disassembler, code);
    if (instruction.operation >= Operation::system_call) continue;
    machine.place(word);
    SingleStep::Registers before{};
    SingleStep::Registers disturbed{};
    for (unsigned slot = first_slot; slot < before.size(); ++slot) {
      before[slot] = 0x1000000 + (mix(seed * 64 + slot) & 0xfff0);
      disturbed[slot] = (instruction.reads & only(slot)) ? before[slot] : before[slot] + 0x1230;
    }
    const SingleStep::Effect effect = machine.run(before);
    const SingleStep::Effect other = machine.run(disturbed);
    if (!effect.ran) continue;
    ++checked;
    bool inputs_listed = effect.accesses == other.accesses;
    bool outputs_listed = true;
    for (unsigned slot = first_slot; slot < before.size(); ++slot) {
      const bool changed = effect.registers[slot] != before[slot];
      const bool moves_base = instruction.reads & only(slot) && disassembler.disassemble(code).opcode.starts_with("ST");
      if (changed && !(instruction.writes & only(slot)) && !moves_base) outputs_listed = false;
      if (changed && effect.registers[slot] != other.registers[slot]) inputs_listed = false;
    }
    ASSERT_TRUE(inputs_listed && outputs_listed) << disassembler.text(code) << (inputs_listed ? ": output" : ": input");
  }
}

TEST(Decoder, ListsEveryArmRegisterThatTheEmulatorUses) { check_registers_against_emulator(aarch64); }
TEST(Decoder, ListsEveryRiscVRegisterThatTheEmulatorUses) { check_registers_against_emulator(riscv64); }

}  // namespace
}  // namespace fastlock::explorer
