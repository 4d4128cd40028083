// The emulated processor, on Unicorn.
#include "explorer/machine/unicorn_cpu.hpp"

#include <unicorn/unicorn.h>

#include <mutex>
#include <utility>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

void check(uc_err error) {
  if (error != UC_ERR_OK) throw Error(concat("the Unicorn emulator failed: ", uc_strerror(error)));
}

std::vector<int> run_of(int first, int count, std::initializer_list<int> rest = {}) {
  std::vector<int> ids;
  ids.reserve(static_cast<std::size_t>(count) + rest.size());
  for (int i = 0; i < count; ++i) ids.push_back(first + i);
  ids.insert(ids.end(), rest);
  return ids;
}

}  // namespace

// Unicorn's numbers for one architecture.
struct Cpu::Registers {
  uc_arch architecture;
  uc_mode mode;
  Address page_size;
  std::vector<int> integer;  // By slot.
  std::vector<int> other;
  int thread_pointer;
  std::vector<std::pair<std::uint32_t, Exit>> exceptions;  // Any other is an invalid instruction.

  static const Registers& of(const Isa& isa) {
    static const std::array<Registers, 3> all{{
        {UC_ARCH_X86,
         UC_MODE_64,
         4096,
         {UC_X86_REG_RAX, UC_X86_REG_RCX, UC_X86_REG_RDX, UC_X86_REG_RBX, UC_X86_REG_RSP, UC_X86_REG_RBP,
          UC_X86_REG_RSI, UC_X86_REG_RDI, UC_X86_REG_R8, UC_X86_REG_R9, UC_X86_REG_R10, UC_X86_REG_R11, UC_X86_REG_R12,
          UC_X86_REG_R13, UC_X86_REG_R14, UC_X86_REG_R15},
         run_of(UC_X86_REG_XMM0, 16,
                {UC_X86_REG_EFLAGS, UC_X86_REG_FP0, UC_X86_REG_FP1, UC_X86_REG_FP2, UC_X86_REG_FP3, UC_X86_REG_FP4,
                 UC_X86_REG_FP5, UC_X86_REG_FP6, UC_X86_REG_FP7}),
         UC_X86_REG_FS_BASE,
         {{0, Exit::arithmetic_fault}, {13, Exit::protection_fault}, {16, Exit::arithmetic_fault}}},
        {UC_ARCH_ARM64,
         UC_MODE_ARM,
         1024,
         run_of(UC_ARM64_REG_X0, 29, {UC_ARM64_REG_X29, UC_ARM64_REG_X30, UC_ARM64_REG_SP}),
         run_of(UC_ARM64_REG_Q0, 32, {UC_ARM64_REG_NZCV}),
         UC_ARM64_REG_TPIDR_EL0,
         {{3, Exit::protection_fault}, {4, Exit::misaligned}}},
        {UC_ARCH_RISCV,
         UC_MODE_RISCV64,
         4096,
         run_of(UC_RISCV_REG_X0, 32),
         run_of(UC_RISCV_REG_F0, 32),
         UC_RISCV_REG_TP,
         {{0, Exit::misaligned},
          {1, Exit::protection_fault},
          {4, Exit::misaligned},
          {5, Exit::protection_fault},
          {6, Exit::misaligned},
          {7, Exit::protection_fault}}},
    }};
    return all.at(static_cast<std::size_t>(isa.architecture));
  }
};

struct Cpu::Hooks {
  static bool go_on(uc_engine*, uc_mem_type, std::uint64_t, int, std::int64_t, void*) { return true; }

  static bool unmapped(uc_engine*, uc_mem_type type, std::uint64_t address, int, std::int64_t, void* self) {
    Cpu& cpu = *static_cast<Cpu*>(self);
    if (cpu.exit_ != Exit::stopped) return false;
    cpu.wild_address_ = address;
    cpu.exit_ = Exit::wild_jump;
    if (type == UC_MEM_READ_UNMAPPED) cpu.exit_ = Exit::wild_load;
    if (type == UC_MEM_WRITE_UNMAPPED) cpu.exit_ = Exit::wild_store;
    return false;
  }

  static void exception(uc_engine*, std::uint32_t number, void* self) {
    Cpu& cpu = *static_cast<Cpu*>(self);
    cpu.stop();
    if (cpu.exit_ != Exit::stopped) return;
    cpu.exit_ = Exit::invalid_instruction;
    for (const auto& [known, exit] : cpu.registers_.exceptions) {
      if (known == number) cpu.exit_ = exit;
    }
  }
};

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): Unicorn's uc_ctl macros pack flags into an enum.
Cpu::Cpu(const Isa& isa, const CpuModel& model, std::uint8_t* memory, void* listener, Announcers announcers)
    : registers_(Registers::of(isa)),
      listener_(listener),
      page_size_(registers_.page_size),
      engine_(nullptr, [](uc_engine* engine) { uc_close(engine); }) {
  static std::mutex set_up;  // Unicorn fills some global tables as it sets an engine up.
  const std::lock_guard held(set_up);
  uc_engine* engine = nullptr;
  check(uc_open(registers_.architecture, registers_.mode, &engine));
  engine_.reset(engine);
  if (isa.architecture == Architecture::aarch64) {
    check(uc_ctl_set_cpu_model(engine, model.name == "lse" ? UC_CPU_ARM64_MAX : UC_CPU_ARM64_A53));
  }
  check(uc_mem_map_ptr(engine, 0, limits::address_space, UC_PROT_ALL, memory));
  // Unicorn drops a store to read-only memory, which spares it a slow search for translations of the stored bytes.
  check(uc_mem_protect(engine, 0, limits::address_space, UC_PROT_READ | UC_PROT_EXEC));
  if (isa.architecture == Architecture::riscv64) {
    const std::uint64_t floating_point_on = 0x6000;
    check(uc_reg_write(engine, UC_RISCV_REG_MSTATUS, &floating_point_on));
  }
  if (isa.architecture == Architecture::x86_64) {
    // As Linux starts a program: full x87 precision, an empty x87 stack, and every exception masked.
    const std::uint64_t x87_control = 0x37f;
    const std::uint64_t x87_tags = 0xffff;
    const std::uint64_t sse_control = 0x1f80;
    check(uc_reg_write(engine, UC_X86_REG_FPCW, &x87_control));
    check(uc_reg_write(engine, UC_X86_REG_FPTAG, &x87_tags));
    check(uc_reg_write(engine, UC_X86_REG_MXCSR, &sse_control));
  }
  const auto hook = [&](int type, auto* function) {
    uc_hook handle = 0;
    check(uc_hook_add(engine, &handle, type, reinterpret_cast<void*>(function), this, 1, 0));
  };
  hook(UC_HOOK_CODE, announcers.instruction);
  hook(UC_HOOK_MEM_READ, announcers.load);
  hook(UC_HOOK_MEM_WRITE, announcers.store);
  hook(UC_HOOK_MEM_WRITE_PROT, Hooks::go_on);
  hook(UC_HOOK_MEM_UNMAPPED, Hooks::unmapped);
  hook(UC_HOOK_INTR, Hooks::exception);
  check(uc_ctl_exits_enable(engine));  // With no exit address, no run ends by itself.
}

Cpu::~Cpu() {
  for (uc_context* context : contexts_) uc_context_free(context);
}

Cpu::Exit Cpu::run(Address pc) {
  exit_ = Exit::stopped;
  repeated_loads_ = 0;
  const uc_err error = uc_emu_start(engine_.get(), pc, 0, 0, 0);
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
  if (exit_ != Exit::stopped) return exit_;
  if (error == UC_ERR_INSN_INVALID) return Exit::invalid_instruction;
  check(error);
  return exit_;
}

void Cpu::stop() { uc_emu_stop(engine_.get()); }

void Cpu::keep_exception() noexcept {
  thrown_ = std::current_exception();
  stop();
}

std::uint64_t Cpu::get(unsigned slot) const {
  std::uint64_t value = 0;
  if (slot != no_register) check(uc_reg_read(engine_.get(), registers_.integer.at(slot), &value));
  return value;
}

void Cpu::set(unsigned slot, std::uint64_t value) {
  if (slot != no_register) check(uc_reg_write(engine_.get(), registers_.integer.at(slot), &value));
}

void Cpu::set_thread_pointer(Address address) {
  check(uc_reg_write(engine_.get(), registers_.thread_pointer, &address));
}

std::uint64_t Cpu::hash_of_registers() const {
  std::uint64_t hash = 0;
  for (const auto* ids : {&registers_.integer, &registers_.other}) {
    for (const int id : *ids) {
      std::array<std::uint64_t, 2> value{};
      check(uc_reg_read(engine_.get(), id, value.data()));
      hash = mix(mix(hash + value[0] + 1) + value[1]);
    }
  }
  return hash;
}

void Cpu::save(std::size_t context) {
  while (contexts_.size() <= context) {
    uc_context* fresh = nullptr;
    check(uc_context_alloc(engine_.get(), &fresh));
    contexts_.push_back(fresh);
  }
  check(uc_context_save(engine_.get(), contexts_[context]));
}

void Cpu::restore(std::size_t context) { check(uc_context_restore(engine_.get(), contexts_.at(context))); }

void Cpu::forget_translations(Address begin, Address end) { check(uc_ctl_remove_cache(engine_.get(), begin, end)); }
// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

}  // namespace fastlock::explorer
