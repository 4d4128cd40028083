// AArch64: what each instruction means to the Armv8 memory model, and the Linux calling convention.
#include <elf.h>

#include <bit>

#include "base/text.hpp"
#include "explorer/isa/machine_code.hpp"

namespace fastlock::explorer {
namespace arm {
namespace {

constexpr unsigned zero_register = 31;  // In an instruction's fields. As a slot, 31 is the stack pointer.

unsigned parse_register(std::string_view name) {
  if (!name.starts_with('x') && !name.starts_with('w')) return no_register;
  const std::uint64_t number = parse_integer(name.substr(1)).value_or(no_register);
  return number < zero_register ? static_cast<unsigned>(number) : no_register;
}

std::string register_name(unsigned slot) { return concat("X", slot); }

unsigned slot_of(std::string_view name) {
  if (name == "XZR" || name == "WZR") return no_register;
  if (name == "FPCR" || name == "FPSR") return no_register;  // Only some versions of LLVM list them.
  if (name == "FP") return 29;
  if (name == "LR") return 30;
  if (name == "SP" || name == "WSP") return 31;
  if (name == "NZCV") return flags_slot;
  const unsigned slot = parse_register(lower_case(name));
  return slot == no_register ? vector_slot : slot;
}

std::uint8_t register_at(std::uint32_t word, unsigned low) {
  const std::uint8_t number = field(word, low + 4, low);
  return number == zero_register ? no_register : number;
}

Order ordering(bool acquire, bool release) {
  return {.acquire = acquire, .after_releases = acquire, .release = release};
}

// ldxp, stxp and casp.
void decode_pair(std::uint32_t word, Instruction& instruction) {
  const bool exclusive = field(word, 31, 31);
  const bool loads = field(word, 22, 22);
  const bool ordered = field(word, 15, 15);
  const auto after = [](std::uint8_t slot) {
    return slot + 1U >= zero_register ? no_register : std::uint8_t(slot + 1);
  };
  const std::uint8_t first = register_at(word, 0);
  const PairOperands pair{field(word, 9, 5),
                          {first, exclusive ? register_at(word, 10) : after(first)},
                          std::uint8_t(field(word, 30, 30) ? 8 : 4)};
  const RegisterSet values = only(pair.values[0]) | only(pair.values[1]);
  instruction.constant = std::bit_cast<std::uint32_t>(pair);
  instruction.reads = only(pair.address) | values;
  if (!exclusive) {
    instruction.operation = Operation::compare_and_swap_pair;
    instruction.order = ordering(loads, ordered);
    instruction.writes = instruction.loaded = only(instruction.operand) | only(after(instruction.operand));
    instruction.reads |= instruction.writes;
  } else if (loads) {
    instruction.operation = Operation::load_exclusive_pair;
    instruction.order = ordering(ordered, false);
    instruction.reads = only(pair.address);
  } else {
    instruction.operation = Operation::store_exclusive_pair;
    instruction.order = ordering(false, ordered);
  }
}

// ldxr, stxr, ldar, stlr and cas, with their variants.
void decode_exclusive_group(std::uint32_t word, Instruction& instruction) {
  const bool not_exclusive = field(word, 23, 23);
  const bool loads = field(word, 22, 22);
  const bool ordered = field(word, 15, 15);
  instruction.operand = register_at(word, 16);
  if (field(word, 21, 21) && !not_exclusive) {
    decode_pair(word, instruction);
  } else if (field(word, 21, 21)) {
    instruction.operation = Operation::compare_and_swap;
    instruction.order = ordering(loads && instruction.operand != no_register, ordered);
    instruction.order.no_result = instruction.operand == no_register;
    instruction.addressing = only(field(word, 9, 5));
  } else if (not_exclusive) {
    instruction.order = ordering(loads, !loads);
  } else {
    instruction.operation = loads ? Operation::load_exclusive : Operation::store_exclusive;
    instruction.order = ordering(loads && ordered, !loads && ordered);
  }
}

// ldadd and its kin, swp and ldapr.
void decode_atomic_group(std::uint32_t word, Instruction& instruction) {
  constexpr unsigned ldsmax = 0b0100;  // Then come ldsmin, ldumax and ldumin.
  constexpr unsigned swp = 0b1000;
  constexpr unsigned ldapr = 0b1100;
  const unsigned operation = field(word, 15, 12);
  if (operation == ldapr) {
    instruction.order.acquire = true;
    return;
  }
  const bool no_result = field(word, 4, 0) == zero_register;  // Such an update does not acquire, whatever its name.
  instruction.operation = operation <= swp ? Operation::update : Operation::unsupported;
  instruction.order = ordering(field(word, 23, 23) && !no_result, field(word, 22, 22));
  instruction.order.no_result = no_result;
  const Extremum extremum{true, (operation & 1) == 0, (operation & 2) == 0, register_at(word, 16)};
  if (operation >= ldsmax && operation < swp) instruction.constant = std::bit_cast<std::uint32_t>(extremum);
  instruction.addressing = only(field(word, 9, 5));
}

void decode_barrier(std::uint32_t word, Instruction& instruction) {
  constexpr unsigned dsb = 4;
  constexpr unsigned dmb = 5;
  constexpr unsigned isb = 6;
  constexpr unsigned non_shareable = 1;
  constexpr std::array dmb_kinds{full_fence, load_fence, store_fence, full_fence};
  const unsigned kind = field(word, 7, 5);
  constexpr std::array dsb_kinds{full_fence, load_fence, Fence{.store_load = true, .store_store = true}, full_fence};
  if (kind != dsb && kind != dmb && kind != isb) return;                            // clrex and sb order no access.
  if (kind == dsb && (field(word, 11, 8) == 0 || field(word, 11, 8) == 4)) return;  // Nor do ssbb and pssbb.
  instruction.operation = Operation::fence;
  if (kind == dsb) instruction.fence = dsb_kinds.at(field(word, 9, 8));
  if (kind == dmb) instruction.fence = dmb_kinds.at(field(word, 9, 8));
  if (kind == isb) instruction.fence.load_load = true;
  if (kind == dmb && field(word, 11, 10) == non_shareable) instruction.operation = Operation::unsupported;
}

// The system registers and cache operations that Linux gives to a program.
void decode_system(std::uint32_t word, Instruction& instruction) {
  instruction.operand = register_at(word, 0);
  switch (word & ~0x1fU) {
    case 0xd53bd040:  // mrs tpidr_el0
    case 0xd53bd060:  // mrs tpidrro_el0
    case 0xd53b0020:  // mrs ctr_el0
    case 0xd51bd040:  // msr tpidr_el0
    case 0xd50b7420:  // dc zva
    case 0xd50b7520:  // ic ivau
    case 0xd50b7a20:  // dc cvac
    case 0xd50b7b20:  // dc cvau
    case 0xd50b7e20:  // dc civac
      break;
    case 0xd53b4200:  // mrs nzcv
    case 0xd53b4400:  // mrs fpcr
    case 0xd53b4420:  // mrs fpsr
      instruction.operation = Operation::read_status;
      break;
    case 0xd51b4200:  // msr nzcv
    case 0xd51b4400:  // msr fpcr
    case 0xd51b4420:  // msr fpsr
      instruction.reads |= only(flags_slot);
      instruction.writes |= only(flags_slot) | only(vector_slot);
      break;
    case 0xd53be040:  // mrs cntvct_el0
      instruction.operation = Operation::read_counter;
      break;
    case 0xd53be000:  // mrs cntfrq_el0: the counter is in nanoseconds.
      instruction.operation = Operation::read_constant;
      instruction.constant = 1'000'000'000;
      break;
    case 0xd53b00e0:  // mrs dczid_el0: advise against dc zva, which the emulator makes as 64 stores.
      instruction.operation = Operation::read_constant;
      instruction.constant = 0x14;
      break;
    default:
      instruction.operation = Operation::unsupported;
  }
}

void decode_plain_access(const Disassembly& disassembly, Instruction& instruction) {
  const std::string_view opcode = disassembly.opcode;
  if (disassembly.outputs.empty()) return;
  const unsigned first_output = slot_of(disassembly.outputs.front());
  if (opcode.ends_with("pre") || opcode.ends_with("post") || opcode.ends_with("_POST")) {
    // A written-back base depends on no data. Otherwise the stack pointer would collect every dependency.
    instruction.loaded &= ~only(first_output);
    if (opcode.starts_with("ST") && !opcode.ends_with("_POST")) instruction.writes &= ~only(first_output);
  } else if ((opcode.starts_with("LDR") || opcode.starts_with("LDUR")) && first_output < zero_register) {
    instruction.late.slot = static_cast<std::uint8_t>(first_output);
    if (opcode.starts_with("LDRS") || opcode.starts_with("LDURS")) {
      instruction.late.signed_to = disassembly.outputs.front().starts_with('W') ? 4 : 8;
    }
  }
}

// Any instruction that no other group has taken.
void decode_data_flow(std::uint32_t word, std::string_view opcode, Instruction& instruction) {
  const auto is = [word](std::uint32_t mask, std::uint32_t bits) { return (word & mask) == bits; };
  instruction.may_wait = !is(0x1c000000, 0x14000000);  // Branches.
  if (is(0x3fe00800, 0x1a800000)) {                    // csel, csinc, csinv and csneg.
    instruction.operation = Operation::select;
    instruction.constant = field(word, 15, 12);
    instruction.operand = register_at(word, 5);
    instruction.high_half = register_at(word, 16);
  }
  if (!is(0x0a000000, 0x08000000)) return;  // Loads and stores.
  const bool adds_register = is(0x3b200c00, 0x38200800) || is(0xbe800000, 0x0c800000);
  instruction.addressing =
      instruction.reads & (only(field(word, 9, 5)) | (adds_register ? only(field(word, 20, 16)) : 0));
  instruction.may_be_late = opcode.starts_with("LD");
}

void order_generously(std::uint32_t word, Instruction& instruction) {
  if ((word & 0xfffff0ff) == 0xd503309f) {  // dsb
    instruction.operation = Operation::fence;
    instruction.fence = full_fence;
  }
  if (instruction.operation == Operation::compare_and_swap) {
    instruction.order = ordering(field(word, 22, 22), field(word, 15, 15));
  }
  instruction.addressing = instruction.reads;
  if (instruction.operation == Operation::select) instruction.operation = Operation::ordinary;
}

Instruction decode(const Disassembler& disassembler, std::span<const std::uint8_t> code) {
  const std::uint32_t word = first_word(code);
  const auto is = [word](std::uint32_t mask, std::uint32_t bits) { return (word & mask) == bits; };
  const Disassembly disassembly = disassembler.disassemble(code);
  Instruction instruction = with_registers(disassembly, slot_of);
  // dcps and hlt are undefined outside a hardware debugger, and HotSpot retires compiled code with the first.
  if (is(0xffe0001c, 0xd4a00000) || is(0xffe0001f, 0xd4400000)) return {.operation = Operation::trap, .size = 4};
  if (disassembly.opcode.empty()) return instruction;

  if (disassembly.opcode == "SVC") {
    instruction.operation = Operation::system_call;
  } else if (disassembly.opcode == "BRK" || disassembly.opcode == "UDF") {
    instruction.operation = disassembly.opcode == "BRK" ? Operation::breakpoint : Operation::trap;
  } else if (is(0x3f000000, 0x08000000)) {
    decode_exclusive_group(word, instruction);
  } else if (is(0x3f200c00, 0x38200000)) {
    decode_atomic_group(word, instruction);
  } else if (is(0x3f200c00, 0x19000000)) {  // stlur and ldapur
    instruction.order.release = field(word, 23, 22) == 0;
    instruction.order.acquire = !instruction.order.release;
  } else if (is(0xfffff01f, 0xd503301f)) {
    decode_barrier(word, instruction);
  } else if (is(0xfffff01f, 0xd503201f)) {  // Hints, of which 1 to 3 are yield, wfe and wfi.
    if (field(word, 11, 5) >= 1 && field(word, 11, 5) <= 3) instruction.operation = Operation::pause;
    // To the emulated CPUs it is a nop, as it is to LLVM 14.
    if (disassembly.opcode == "CHKFEAT") instruction.reads = instruction.writes = instruction.loaded = 0;
  } else if (is(0xffc00000, 0xd5000000)) {
    decode_system(word, instruction);
  } else if (is(0x1e000000, 0x04000000) || is(0xff000000, 0xd4000000)) {  // SVE, and calls to a hypervisor or debugger.
    instruction.operation = Operation::unsupported;
  } else {
    decode_plain_access(disassembly, instruction);
    decode_data_flow(word, disassembly.opcode, instruction);
  }
  return instruction;
}

// b and bl.
Address jump_target(Address pc, std::uint32_t, std::uint32_t word) {
  return (word & 0x7c000000) == 0x14000000 ? pc + static_cast<Address>(static_cast<std::int32_t>(word << 6) >> 4) : 0;
}

// Floating point and SIMD, and then the LSE atomics. Never LSE2: it would make ldp and stp atomic.
constexpr std::array cpus{CpuModel{"llsc", 0x3}, CpuModel{"lse", 0x103}};

}  // namespace
}  // namespace arm

bool arm_condition_holds(unsigned condition, std::uint64_t flags) {
  const auto flag = [flags](unsigned bit) { return ((flags >> bit) & 1) != 0; };
  const bool negative = flag(31);
  const bool zero = flag(30);
  const bool carry = flag(29);
  const bool overflow = flag(28);
  const std::array holds{
      zero, carry, negative, overflow, carry && !zero, negative == overflow, negative == overflow && !zero};
  return condition >= 14 || holds.at(condition / 2) != (condition % 2 != 0);
}

const Isa aarch64{
    .architecture = Architecture::aarch64,
    .name = "aarch64",
    .memory_model = "Armv8",
    .rules = {},
    .ordered_accesses_need_alignment = true,
    .pointer_tag = ~low_bytes(7),
    .cpus = arm::cpus,
    .elf_machine = EM_AARCH64,
    .litmus_name = "AArch64",
    .llvm_triple = "aarch64-linux-gnu",
    .llvm_features = "+v8.4a,+crypto,+fullfp16,+sve",
    .stack_pointer = 31,
    .call_number = 8,
    .call_arguments = {0, 1, 2, 3, 4, 5},
    .call_result = 0,
    .clone_takes_tls_last = false,
    .abi = {.triple = "aarch64-linux-gnu",
            .open_directory = 040000,
            .open_no_follow = 0100000,
            .broadcasts_page_changes = true,
            .frame_size = 4704,
            .pc_offset = 440,
            .fault_address_offset = 176,
            .return_address = 30,
            .handler_arguments = {0, 1, 2},
            .return_code = 0xd4000001'd2801168},
    .debug_registers = registers_in_order,
    .decode = arm::decode,
    .order_generously = arm::order_generously,
    .smallest_instruction = 4,
    .jump_target = arm::jump_target,
    .parse_register = arm::parse_register,
    .register_name = arm::register_name,
};

}  // namespace fastlock::explorer
