// Unicorn's numbers for each architecture's registers and exceptions.
#include "explorer/machine/cpu/unicorn_registers.hpp"

#include <cstring>

namespace fastlock::explorer {
namespace {

std::vector<int> run_of(int first, int count, std::initializer_list<int> rest = {}) {
  std::vector<int> ids;
  ids.reserve(static_cast<std::size_t>(count) + rest.size());
  for (int i = 0; i < count; ++i) ids.push_back(first + i);
  ids.insert(ids.end(), rest);
  return ids;
}

std::uint32_t word_at(const std::uint8_t* memory, Address address) {
  std::uint32_t word = 0;
  if (address <= limits::address_space - sizeof word) std::memcpy(&word, memory + address, sizeof word);
  return word;
}

}  // namespace

void Cpu::Registers::save_run(std::span<const int> ids, unsigned offset, unsigned size, unsigned stride) {
  for (unsigned i = 0; i < ids.size(); ++i) saved.push_back({ids[i], offset + i * stride, size});
}

Cpu::Registers Cpu::Registers::of_x86_64() {
  Registers all{
      UC_ARCH_X86,
      UC_MODE_64,
      4096,
      {UC_X86_REG_RAX, UC_X86_REG_RCX, UC_X86_REG_RDX, UC_X86_REG_RBX, UC_X86_REG_RSP, UC_X86_REG_RBP, UC_X86_REG_RSI,
       UC_X86_REG_RDI, UC_X86_REG_R8, UC_X86_REG_R9, UC_X86_REG_R10, UC_X86_REG_R11, UC_X86_REG_R12, UC_X86_REG_R13,
       UC_X86_REG_R14, UC_X86_REG_R15},
      run_of(UC_X86_REG_XMM0, 16,
             {UC_X86_REG_EFLAGS, UC_X86_REG_FP0, UC_X86_REG_FP1, UC_X86_REG_FP2, UC_X86_REG_FP3, UC_X86_REG_FP4,
              UC_X86_REG_FP5, UC_X86_REG_FP6, UC_X86_REG_FP7}),
      UC_X86_REG_FS_BASE,
      UC_X86_REG_EFLAGS,
      UC_X86_REG_MXCSR,
      {{0, Exit::arithmetic_fault}, {13, Exit::protection_fault}, {16, Exit::arithmetic_fault}},
      // Full x87 precision, an empty x87 stack, every exception masked, and strings that go upwards.
      {{UC_X86_REG_FPCW, 0x37f}, {UC_X86_REG_FPTAG, 0xffff}, {UC_X86_REG_MXCSR, 0x1f80}, {UC_X86_REG_EFLAGS, 0}}};
  all.save_run(run_of(UC_X86_REG_R8, 8,
                      {UC_X86_REG_RDI, UC_X86_REG_RSI, UC_X86_REG_RBP, UC_X86_REG_RBX, UC_X86_REG_RDX, UC_X86_REG_RAX,
                       UC_X86_REG_RCX, UC_X86_REG_RSP}),
               40, 8, 8);
  constexpr unsigned fxsave = 432;
  all.saved.push_back({UC_X86_REG_EFLAGS, 176, 8, 0xcd5});
  all.saved.push_back({UC_X86_REG_MXCSR, fxsave + 24, 4});
  // The x87 registers are in the order of their numbers, not of their stack, and the tags are not abridged.
  all.save_run(std::array<int, 3>{UC_X86_REG_FPCW, UC_X86_REG_FPSW, UC_X86_REG_FPTAG}, fxsave, 2, 2);
  all.save_run(run_of(UC_X86_REG_FP0, 8), fxsave + 32, 10, 16);
  all.save_run(run_of(UC_X86_REG_XMM0, 16), fxsave + 160, 16, 16);
  all.fixed = {{224, fxsave, true}};
  return all;
}

Cpu::Registers Cpu::Registers::of_aarch64() {
  Registers all{UC_ARCH_ARM64,
                UC_MODE_ARM,
                1024,
                run_of(UC_ARM64_REG_X0, 29, {UC_ARM64_REG_X29, UC_ARM64_REG_X30, UC_ARM64_REG_SP}),
                run_of(UC_ARM64_REG_Q0, 32, {UC_ARM64_REG_NZCV}),
                UC_ARM64_REG_TPIDR_EL0,
                UC_ARM64_REG_NZCV,
                UC_ARM64_REG_FPSR,
                {{3, Exit::protection_fault}, {4, Exit::misaligned}},
                {}};
  all.save_run(all.integer, 184, 8, 8);
  all.saved.push_back({UC_ARM64_REG_NZCV, 448, 4});
  all.save_run(std::array<int, 2>{UC_ARM64_REG_FPSR, UC_ARM64_REG_FPCR}, 472, 4, 4);
  all.save_run(run_of(UC_ARM64_REG_Q0, 32), 480, 16, 16);
  all.fixed = {{464, std::uint64_t{528} << 32 | 0x46508001}};  // The size and the magic number of an fpsimd_context.
  all.pc = UC_ARM64_REG_PC;
  all.faulting_atomic = [](const std::uint8_t* memory, Address counter) -> std::optional<AtomicAccess> {
    const std::uint32_t word = word_at(memory, counter);
    if ((word & 0x3f000000) != 0x08000000 && (word & 0x3f200c00) != 0x38200000) return std::nullopt;
    return AtomicAccess{field(word, 9, 5), 1 << field(word, 31, 30)};
  };
  return all;
}

Cpu::Registers Cpu::Registers::of_riscv64() {
  Registers all{UC_ARCH_RISCV,
                UC_MODE_RISCV64,
                4096,
                run_of(UC_RISCV_REG_X0, 32),
                run_of(UC_RISCV_REG_F0, 32),
                UC_RISCV_REG_TP,
                UC_RISCV_REG_X0,
                UC_RISCV_REG_FCSR,
                {{0, Exit::misaligned},
                 {1, Exit::protection_fault},
                 {4, Exit::misaligned},
                 {5, Exit::protection_fault},
                 {6, Exit::misaligned},
                 {7, Exit::protection_fault}},
                {{UC_RISCV_REG_MSTATUS, 0x6000}}};  // Floating point is on.
  all.save_run(run_of(UC_RISCV_REG_X1, 31), 184, 8, 8);
  all.save_run(all.other, 432, 8, 8);
  all.saved.push_back({UC_RISCV_REG_FCSR, 688, 4});
  all.pc = UC_RISCV_REG_PC;
  all.faulting_atomic = [](const std::uint8_t* memory, Address counter) -> std::optional<AtomicAccess> {
    const std::uint32_t word = word_at(memory, counter - 4);  // Unicorn has moved it on.
    if (field(word, 6, 0) != 0x2f) return std::nullopt;
    return AtomicAccess{field(word, 19, 15), 1 << field(word, 13, 12)};
  };
  return all;
}

const Cpu::Registers& Cpu::Registers::of(const Isa& isa) {
  static const std::array<Registers, 3> all{of_x86_64(), of_aarch64(), of_riscv64()};
  return all.at(static_cast<std::size_t>(isa.architecture));
}

}  // namespace fastlock::explorer
