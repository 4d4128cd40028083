// All that differs between the architectures, as one table for each.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "explorer/core/basics.hpp"
#include "explorer/core/order.hpp"

namespace fastlock::explorer {

class Disassembler;

enum class Operation : std::uint8_t {
  ordinary,  // Any loads and stores that it makes have its Order.
  load_exclusive,
  store_exclusive,
  update,
  compare_and_swap,
  swap_as_store,  // A swap that discards the old value, and so can wait in the store buffer.
  fence,
  read_status,  // Its result may depend on any earlier load.
  select,       // Its result comes from `operand` if the condition `constant` holds, and otherwise from `high_half`.
  // The emulator never runs the rest.
  system_call,
  pause,
  read_counter,
  read_constant,
  load_exclusive_pair,
  store_exclusive_pair,
  compare_and_swap_pair,
  repaired,  // An ordinary x86 instruction that the emulator would get wrong.
  trap,
  breakpoint,
  unsupported,
};

// The registers of an atomic operation on two values. A swap expects `operand` and the register after it.
struct PairOperands {
  std::uint8_t address;
  std::array<std::uint8_t, 2> values;
  std::uint8_t size;  // Of each value.
};

// Of an atomic update that stores the smaller or the greater of two values.
struct Extremum {
  bool is_one = false;
  bool is_maximum = false;
  bool is_signed = false;
  std::uint8_t operand = 0;
};

struct Instruction {
  RegisterSet reads = 0;
  RegisterSet writes = 0;
  RegisterSet loaded = 0;      // The registers that get what it read from memory.
  RegisterSet addressing = 0;  // Those of `reads` that form its address, if it may wait or is an atomic update.
  // What read_constant gives, the bits of PairOperands or of an update's Extremum, or how far a trap advances the pc.
  std::uint32_t constant = 0;
  Operation operation = Operation::ordinary;
  Order order{};
  Fence fence{};
  Destination late{};                    // Set for a load that may run late.
  std::uint8_t operand = no_register;    // A swap's expected value, a store-exclusive's status, or a read's result.
  std::uint8_t high_half = no_register;  // Takes the top 32 bits of a counter.
  std::uint8_t cleared = no_register;    // Is set to zero by a counter read.
  std::uint8_t size = 0;
  bool is_call = false;
  bool may_wait = false;       // It is no branch, and has no effect but on `writes` and on memory.
  bool may_be_late = false;    // A plain load, even if `late` is not set.
  bool follows_fence = false;  // An Interceptor has put a full one before it.

  bool operator==(const Instruction&) const = default;
};

enum class Architecture { x86_64, aarch64, riscv64 };

struct CpuModel {
  std::string_view name;  // What --cpu takes. Empty where the architecture has one model.
  std::uint64_t hardware_capabilities;
};

// Where Linux's structures and constants differ.
struct LinuxAbi {
  std::string_view triple;             // Debian's name, as in /usr/<triple>.
  std::string_view cpu_description{};  // For /proc/cpuinfo.
  unsigned open_directory = 0200000;   // O_DIRECTORY
  unsigned open_no_follow = 0400000;   // O_NOFOLLOW
  unsigned epoll_data_offset = 8;
  bool has_generic_stat = true;
  bool has_restorer = true;                        // In struct sigaction.
  bool has_low_mappings = false;                   // MAP_32BIT
  bool broadcasts_page_changes = false;            // Otherwise Linux interrupts the other CPUs.
  unsigned call_size = 4;                          // Of the instruction that makes a system call.
  std::uint8_t call_return_address = no_register;  // That instruction overwrites these.
  std::uint8_t call_flags = no_register;

  // A signal's frame. The offsets in it are of the ucontext and the siginfo; those in the ucontext follow.
  unsigned red_zone = 0;
  unsigned frame_size = 0;
  unsigned context_offset = 128;
  unsigned info_offset = 0;
  unsigned mask_offset = 40;
  unsigned pc_offset = 176;
  unsigned fault_address_offset = 0;
  std::uint8_t return_address = no_register;  // Without a register for it, it starts the frame.
  std::array<unsigned, 3> handler_arguments{};
  std::uint64_t return_code = 0;  // The two instructions by which unwinders know a return from a handler.
};

struct Isa {
  Architecture architecture;
  std::string_view name;
  std::string_view memory_model;
  MemoryRules rules;
  bool ordered_accesses_need_alignment;  // As atomic updates do everywhere.
  Address pointer_tag;                   // The bits of an address that the CPU ignores under Linux.
  std::span<const CpuModel> cpus;        // Oldest first.
  unsigned elf_machine;
  std::string_view litmus_name;
  const char* llvm_triple;
  const char* llvm_features;

  // The Linux calling convention, in register slots.
  unsigned stack_pointer;
  unsigned call_number;
  std::array<unsigned, 6> call_arguments;
  unsigned call_result;
  bool clone_takes_tls_last;
  LinuxAbi abi;
  std::span<const std::uint8_t> debug_registers;  // DWARF's number for each integer slot.

  Instruction (*decode)(const Disassembler&, std::span<const std::uint8_t> code);
  // Makes a decoded instruction order as much as it did before Revision::orders_sparingly. It may be null.
  void (*order_generously)(std::uint32_t word, Instruction& instruction) = nullptr;
  unsigned smallest_instruction;
  // Where the direct call or jump `word` goes, or 0. Null if the compilers call no functions for atomics.
  Address (*jump_target)(Address pc, std::uint32_t word_before, std::uint32_t word);

  // The slot of a register as a litmus test names it, in lower case, or no_register; and herd7's name for a slot.
  unsigned (*parse_register)(std::string_view name);
  std::string (*register_name)(unsigned slot);
};

// Whether one of Arm's conditions holds for the NZCV register.
bool arm_condition_holds(unsigned condition, std::uint64_t flags);

// What cpuid gives in eax, ebx, ecx and edx.
std::array<std::uint32_t, 4> x86_identity(std::uint32_t leaf, std::uint32_t subleaf);
std::array<std::uint32_t, 4> first_x86_identity(std::uint32_t leaf, std::uint32_t subleaf);  // Without pinned_cpu.

inline constexpr std::array<std::uint8_t, 32> registers_in_order{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                                 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                                 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

extern const Isa x86_64;
extern const Isa aarch64;
extern const Isa riscv64;
inline constexpr std::array<const Isa*, 3> all_isas{&x86_64, &aarch64, &riscv64};

// Bits `high` down to `low` of an instruction word.
constexpr std::uint8_t field(std::uint32_t word, unsigned high, unsigned low) {
  return static_cast<std::uint8_t>((word >> low) & ((2U << (high - low)) - 1));
}

}  // namespace fastlock::explorer
