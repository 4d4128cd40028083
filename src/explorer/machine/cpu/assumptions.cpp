// Checks that this machine's Unicorn does what the memory model relies on.
#include "explorer/machine/cpu/assumptions.hpp"

#include <cstring>
#include <mutex>
#include <utility>

#include "base/text.hpp"
#include "explorer/isa/machine_code.hpp"
#include "explorer/machine/cpu/unicorn_cpu.hpp"
#include "explorer/memory/address_space.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::string_view split_loads = "each load is announced once, even if it crosses a page";
constexpr std::string_view dropped_stores = "a store is announced, and left to the explorer";
constexpr std::string_view whole_addresses = "an address keeps its top bits";
constexpr std::string_view announced_atomics = "a misaligned atomic instruction announces its load";

// Registers and memory start as zeros.
constexpr Assumption own_assumptions[] = {
    {split_loads, Architecture::x86_64, "movq 0xffd, %rax; movq 0xff8, %rax; movq 0x1000, %rax",
     "load 0xffd/8, load 0xff8/8, load 0x1000/8"},
    {split_loads, Architecture::aarch64, "mov x1, 0x3fd; ldr x0, [x1]; ldur x0, [x1, -5]; ldur x0, [x1, 3]",
     "load 0x3fd/8, load 0x3f8/8, load 0x400/8"},
    {split_loads, Architecture::riscv64, "lui a1, 1; ld a0, -3(a1); ld a0, -8(a1); ld a0, 0(a1)",
     "load 0xffd/8, load 0xff8/8, load 0x1000/8"},
    {dropped_stores, Architecture::x86_64, "movl $7, 8; movl 8, %eax; movl %eax, 0xffe",
     "store 0x8/4=7, load 0x8/4, store 0xffe/4=0"},
    {dropped_stores, Architecture::aarch64, "mov w0, 7; str w0, [x1, 8]; ldr w0, [x1, 8]; stur w0, [x1, 1]",
     "store 0x8/4=7, load 0x8/4, store 0x1/4=0"},
    {dropped_stores, Architecture::riscv64, "li a0, 7; sw a0, 8(a1); lw a0, 8(a1); sw a0, 1(a1)",
     "store 0x8/4=7, load 0x8/4, store 0x1/4=0"},
    {whole_addresses, Architecture::x86_64, "btsq $63, %rax; movq 8(%rax), %rax", "wild load 0x8000000000000008"},
    {whole_addresses, Architecture::aarch64, "mov x1, 1 << 55; ldr x0, [x1, 8]", "wild load 0x80000000000008"},
    {whole_addresses, Architecture::riscv64, "li a1, 1 << 63; ld a0, 8(a1)", "wild load 0x8000000000000008"},
    {announced_atomics, Architecture::aarch64, "mov x1, 9; ldxr w0, [x1]", "load 0x9/4, a fault"},
    {announced_atomics, Architecture::riscv64, "li a1, 9; amoadd.w a0, a0, (a1)", "load 0x9/4, a fault"},
    // A CPU without it runs it as bsr.
    {"the CPU has lzcnt", Architecture::x86_64, "incl %eax; lzcntl %eax, %eax; movl %eax, 8", "store 0x8/4=31"},
    {"the explorer answers cpuid", Architecture::x86_64, "cpuid; movl %eax, 8", "store 0x8/4=7"},
};

class Probe {
 public:
  explicit Probe(const Isa& isa) : isa_(isa), cpu_(isa, isa.cpus.front(), space_.host(0), *this) { cpu_.save(blank_); }

  std::string run(std::string_view source) {
    const std::string code = assemble(isa_, std::string(source));
    const Address start = page::round_up(end_ + 1);
    end_ = start + code.size();
    std::memcpy(space_.host(start), code.data(), code.size());
    cpu_.restore(blank_);
    const Cpu::Exit exit = cpu_.run(start);
    if (exit != Cpu::Exit::stopped)
      note(exit == Cpu::Exit::wild_load ? concat("wild load ", hex(cpu_.wild_address())) : "a fault");
    return std::exchange(announced_, {});
  }

 private:
  friend class explorer::Cpu;
  void note(const std::string& event) { announced_ += concat(announced_.empty() ? "" : ", ", event); }
  void on_instruction(Address pc) {
    if (pc == end_) cpu_.stop();
  }
  void on_load(Address address, unsigned size) { note(concat("load ", hex(address), "/", size)); }
  void on_store(Address address, unsigned size, std::uint64_t value) {
    note(concat("store ", hex(address), "/", size, "=", value));
  }

  const Isa& isa_;
  AddressSpace space_;
  Cpu cpu_;
  Cpu::Context blank_;
  Address end_ = 0x10000;
  std::string announced_;
};

}  // namespace

void check_assumptions(const Isa& isa, std::span<const Assumption> assumptions) {
  Probe probe(isa);
  for (const Assumption& each : assumptions) {
    if (each.architecture != isa.architecture) continue;
    const std::string announced = probe.run(each.source);
    if (announced != each.announced)
      throw Error(concat("the explorer cannot run ", isa.name, " code on Unicorn ", Cpu::emulator_version(),
                         ", because it assumes that ", each.claim, ". `", each.source, "` gave '", announced,
                         "', not '", each.announced, "'. Build it with Unicorn 2.0.1, 2.1.1, 2.1.2 or 2.1.4"));
  }
}

const Isa& with_checked_emulator(const Isa& isa) {
  static std::mutex checking;
  static std::array<bool, all_isas.size()> checked{};
  const std::lock_guard held(checking);
  bool& is_checked = checked.at(static_cast<std::size_t>(isa.architecture));
  if (!is_checked) check_assumptions(isa, own_assumptions);
  is_checked = true;
  return isa;  // NOLINT(bugprone-return-const-ref-from-parameter): each Isa is a global constant.
}

}  // namespace fastlock::explorer
