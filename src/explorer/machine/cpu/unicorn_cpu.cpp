// The emulated processor, on Unicorn.
#include "explorer/machine/cpu/unicorn_cpu.hpp"

#include <cstring>
#include <mutex>
#include <utility>

#include "base/text.hpp"
#include "explorer/machine/cpu/unicorn_registers.hpp"

namespace fastlock::explorer {
namespace {

void check(uc_err error) {
  if (error != UC_ERR_OK) throw Error(concat("the Unicorn emulator failed: ", uc_strerror(error)));
}

// Of the library that is loaded, which may be later than its header.
bool is_at_least(unsigned minor, unsigned patch) {
  return uc_version(nullptr, nullptr) >= (2U << 24 | minor << 16 | patch << 8);
}

}  // namespace

struct Cpu::Saved {
  std::unique_ptr<uc_context, decltype(&uc_context_free)> context{nullptr, uc_context_free};
  std::uint64_t float_status = 0;
};

struct Cpu::Hooks {
  static bool go_on(uc_engine*, uc_mem_type, std::uint64_t, int, std::int64_t, void*) { return true; }

  static bool unmapped(uc_engine*, uc_mem_type type, std::uint64_t address, int, std::int64_t, void* self) {
    Cpu& cpu = *static_cast<Cpu*>(self);
    if ((type == UC_MEM_READ_UNMAPPED || type == UC_MEM_WRITE_UNMAPPED) && cpu.admit_tag(address)) return true;
    if (cpu.exit_ != Exit::stopped) return false;
    cpu.wild_address_ = address;
    cpu.exit_ = Exit::wild_jump;
    if (type == UC_MEM_READ_UNMAPPED) cpu.exit_ = Exit::wild_load;
    if (type == UC_MEM_WRITE_UNMAPPED) cpu.exit_ = Exit::wild_store;
    if (cpu.exit_ != Exit::wild_jump) cpu.undo_instruction();
    return false;
  }

#if UC_API_MINOR >= 1
  // Unicorn 2.1 would look an address up in the CPU's own way before it calls a hook, and x86 drops the top 12 bits.
  static bool translate(uc_engine*, std::uint64_t page, uc_mem_type, uc_tlb_entry* entry, void*) {
    *entry = {page, UC_PROT_ALL};
    return true;
  }
#endif

  // Unicorn 2.1 checks an atomic instruction's alignment before it announces the load, and 2.0 afterwards.
  static void announce_misaligned(uc_engine* engine, Cpu& cpu) {
    Address pc = 0;
    uc_reg_read(engine, cpu.registers_.pc, &pc);
    const auto access = cpu.registers_.faulting_atomic(cpu.memory_, pc);
    if (!access) return;
    const Address address = cpu.get(access->slot);
    if ((address & ~cpu.pointer_tag_) >= limits::address_space) {
      unmapped(engine, UC_MEM_READ_UNMAPPED, address, access->size, 0, &cpu);
    } else {
      cpu.announcers_.load(engine, UC_MEM_READ, address, access->size, 0, &cpu);
    }
  }

  template <auto identity>
  static int identify(uc_engine*, void* self) {
    constexpr std::array<unsigned, 4> slots{0, 3, 1, 2};
    Cpu& cpu = *static_cast<Cpu*>(self);
    const auto answer =
        identity(static_cast<std::uint32_t>(cpu.get(slots[0])), static_cast<std::uint32_t>(cpu.get(slots[2])));
    for (std::size_t i = 0; i < slots.size(); ++i) cpu.set(slots.at(i), answer.at(i));
    return 1;
  }

  static void exception(uc_engine* engine, std::uint32_t number, void* self) {
    Cpu& cpu = *static_cast<Cpu*>(self);
    cpu.stop();
    Exit found = Exit::invalid_instruction;
    for (const auto& [known, exit] : cpu.registers_.exceptions) {
      if (known == number) found = exit;
    }
    if (found == Exit::misaligned && is_at_least(1, 0)) announce_misaligned(engine, cpu);
    if (cpu.exit_ == Exit::stopped) cpu.exit_ = found;
  }
};

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): Unicorn's uc_ctl macros pack flags into an enum.
Cpu::Cpu(const Isa& isa, const CpuModel& model, const Revision& revision, std::uint8_t* memory, void* listener,
         Announcers announcers)
    : registers_(Registers::of(isa)),
      listener_(listener),
      memory_(memory),
      pointer_tag_(isa.pointer_tag),
      page_size_(registers_.page_size),
      repeats_of_split_load_(is_at_least(1, 2) ? 0 : 2),
      announcers_(announcers),
      saves_float_status_(isa.architecture == Architecture::riscv64 && revision.keeps_float_status),
      engine_(nullptr, [](uc_engine* engine) { uc_close(engine); }) {
  static std::mutex set_up;  // Unicorn fills some global tables as it sets an engine up.
  const std::lock_guard held(set_up);
  uc_engine* engine = nullptr;
  check(uc_open(registers_.architecture, registers_.mode, &engine));
  engine_.reset(engine);
  if (isa.architecture == Architecture::aarch64) {
    check(uc_ctl_set_cpu_model(engine, model.name == "lse" ? UC_CPU_ARM64_MAX : UC_CPU_ARM64_A53));
  }
  const bool is_x86 = isa.architecture == Architecture::x86_64;
  // Later versions of Unicorn take their instructions from this. 2.0 has the same ones in every model.
  if (is_x86) check(uc_ctl_set_cpu_model(engine, UC_CPU_X86_BROADWELL));
  if (isa.pointer_tag != 0) ignore_tags_in_jumps();
  check(uc_mem_map_ptr(engine, 0, limits::address_space, UC_PROT_ALL, memory));
  // Unicorn drops a store to read-only memory, which spares it a slow search for translations of the stored bytes.
  check(uc_mem_protect(engine, 0, limits::address_space, UC_PROT_READ | UC_PROT_EXEC));
  reset_modes();
  save(at_start_);
  const auto hook = [&](int type, auto* function) {
    uc_hook handle = 0;
    check(uc_hook_add(engine, &handle, type, reinterpret_cast<void*>(function), this, 1, 0, UC_X86_INS_CPUID));
  };
  hook(UC_HOOK_CODE, announcers.instruction);
  hook(UC_HOOK_MEM_READ, announcers.load);
  hook(UC_HOOK_MEM_WRITE, announcers.store);
  hook(UC_HOOK_MEM_WRITE_PROT, Hooks::go_on);
  hook(UC_HOOK_MEM_UNMAPPED, Hooks::unmapped);
  hook(UC_HOOK_INTR, Hooks::exception);
  if (is_x86)  // The only kind that reads the last argument.
    hook(UC_HOOK_INSN, revision.pinned_cpu ? Hooks::identify<x86_identity> : Hooks::identify<first_x86_identity>);
#if UC_API_MINOR >= 1
  check(uc_ctl_tlb_mode(engine, UC_TLB_VIRTUAL));
  hook(UC_HOOK_TLB_FILL, Hooks::translate);
#endif
  check(uc_ctl_exits_enable(engine));  // With no exit address, no run ends by itself.
}

std::string Cpu::emulator_version() {
  const unsigned version = uc_version(nullptr, nullptr);
  return concat(version >> 24, ".", version >> 16 & 0xff, ".", version >> 8 & 0xff);
}

// Unicorn takes notice of TCR_EL1 only when an instruction writes it.
void Cpu::ignore_tags_in_jumps() {
  constexpr Address scratch = limits::address_space;
  constexpr std::uint32_t write_register = 0xd5182040;  // msr tcr_el1, x0
  constexpr std::uint64_t top_byte_ignored = std::uint64_t{1} << 37;
  uc_engine* engine = engine_.get();
  check(uc_mem_map(engine, scratch, 4096, UC_PROT_ALL));
  check(uc_mem_write(engine, scratch, &write_register, sizeof write_register));
  set(0, top_byte_ignored);
  check(uc_emu_start(engine, scratch, scratch + sizeof write_register, 0, 0));
  set(0, 0);
  check(uc_mem_unmap(engine, scratch, 4096));
}

// Unicorn would drop a data address's tag only in its page tables, which are off. So each tag gets a device that reads
// guest memory. A second mapping of the same bytes would confuse its record of translations.
bool Cpu::admit_tag(Address address) {
  if ((address & pointer_tag_) == 0 || (address & ~pointer_tag_) >= limits::address_space) return false;
  const auto read = [](uc_engine*, std::uint64_t offset, unsigned size, void* memory) {
    std::uint64_t value = 0;
    std::memcpy(&value, static_cast<const std::uint8_t*>(memory) + offset, size);
    return value;
  };
  const auto write = [](uc_engine*, std::uint64_t, unsigned, std::uint64_t, void*) {};
  return uc_mmio_map(engine_.get(), address & pointer_tag_, limits::address_space, read, memory_, write, nullptr) ==
         UC_ERR_OK;
}

// Unicorn's x86 would take its next exception for a double fault.
void Cpu::forget_exception() {
  std::vector<std::uint8_t> context(context_size());
  const Address thread = thread_pointer();
  write_context(context, 0);
  restore(at_start_);
  read_context(context);
  set_thread_pointer(thread);
}

Cpu::Exit Cpu::run(Address pc) {
  exit_ = Exit::stopped;
  repeated_loads_ = 0;
  Cpu* const outer = std::exchange(running, this);  // A listener may run another.
  const uc_err error = uc_emu_start(engine_.get(), pc, 0, 0, 0);
  running = outer;
  if (const std::optional<std::uint64_t> old_flags = std::exchange(flags_to_restore_, std::nullopt)) {
    restore(before_instruction_);
    // Within a translated block, x86 does not keep its record of how to compute the flags up to date.
    set_flags(*old_flags);
  }
  if (exit_ == Exit::arithmetic_fault || exit_ == Exit::protection_fault) forget_exception();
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

std::uint64_t Cpu::hash_of_state() const {
  if (state_.ids.empty()) {
    state_.values.resize(registers_.saved.size());
    for (std::size_t i = 0; i < state_.values.size(); ++i) {
      state_.ids.push_back(registers_.saved[i].id);
      state_.places.push_back(state_.values[i].data());
    }
  }
  check(uc_reg_read_batch(engine_.get(), state_.ids.data(), state_.places.data(), static_cast<int>(state_.ids.size())));
  std::uint64_t sum = 0;
  std::uint64_t salt = 0;
  for (const auto& [low, high] : state_.values) {
    salt += 0x9e3779b97f4a7c15;
    if ((low | high) != 0) sum += mix(mix(low + salt) + high);
  }
  return sum;
}

std::uint64_t Cpu::flags() const {
  std::uint64_t value = 0;
  check(uc_reg_read(engine_.get(), registers_.flags, &value));
  return value;
}

void Cpu::set_flags(std::uint64_t value) { check(uc_reg_write(engine_.get(), registers_.flags, &value)); }

std::uint64_t Cpu::float_status() const {
  std::uint64_t value = 0;
  check(uc_reg_read(engine_.get(), registers_.float_status, &value));
  return value;
}

void Cpu::set_float_status(std::uint64_t value) { check(uc_reg_write(engine_.get(), registers_.float_status, &value)); }

Address Cpu::thread_pointer() const {
  Address address = 0;
  check(uc_reg_read(engine_.get(), registers_.thread_pointer, &address));
  return address;
}

std::array<std::uint64_t, 2> Cpu::vector(unsigned number) const {
  std::array<std::uint64_t, 2> value{};
  check(uc_reg_read(engine_.get(), registers_.other.at(number), value.data()));
  return value;
}

void Cpu::set_vector(unsigned number, const std::array<std::uint64_t, 2>& value) {
  check(uc_reg_write(engine_.get(), registers_.other.at(number), value.data()));
}

void Cpu::save(Context& context) {
  if (context.use_count() != 1) {
    uc_context* fresh = nullptr;
    check(uc_context_alloc(engine_.get(), &fresh));
    context = std::make_shared<Saved>();
    context->context.reset(fresh);
  }
  check(uc_context_save(engine_.get(), context->context.get()));
  if (saves_float_status_) context->float_status = float_status();
}

void Cpu::restore(const Context& context) {
  check(uc_context_restore(engine_.get(), context->context.get()));
  if (saves_float_status_) set_float_status(context->float_status);
}

void Cpu::undo_instruction() {
  if (flags_to_restore_) return;
  save(before_instruction_);
  flags_to_restore_ = flags();
}

std::size_t Cpu::context_size() const { return registers_.saved.back().offset + registers_.saved.back().size; }

void Cpu::write_context(std::span<std::uint8_t> context, Address address) const {
  for (const Registers::Saved& saved : registers_.saved) {
    std::array<std::uint64_t, 2> value{};
    check(uc_reg_read(engine_.get(), saved.id, value.data()));
    std::memcpy(&context[saved.offset], value.data(), saved.size);
  }
  for (const Registers::Fixed& fixed : registers_.fixed) {
    const std::uint64_t value = fixed.value + (fixed.is_relative ? address : 0);
    std::memcpy(&context[fixed.offset], &value, sizeof value);
  }
}

void Cpu::read_context(std::span<const std::uint8_t> context) {
  for (const Registers::Saved& saved : registers_.saved) {
    std::array<std::uint64_t, 2> value{};
    std::memcpy(value.data(), &context[saved.offset], saved.size);
    value[0] &= saved.changeable;
    check(uc_reg_write(engine_.get(), saved.id, value.data()));
  }
}

void Cpu::reset_modes() {
  for (const auto& [id, value] : registers_.modes) check(uc_reg_write(engine_.get(), id, &value));
}

void Cpu::forget_translations(Address begin, Address end) { check(uc_ctl_remove_cache(engine_.get(), begin, end)); }
// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

}  // namespace fastlock::explorer
