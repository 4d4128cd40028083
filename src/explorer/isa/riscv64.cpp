// RISC-V (rv64gc): what each instruction means to RVWMO, and the Linux calling convention.
#include <elf.h>

#include <algorithm>
#include <bit>

#include "base/text.hpp"
#include "explorer/isa/machine_code.hpp"

namespace fastlock::explorer {
namespace riscv {
namespace {

unsigned parse_register(std::string_view name) {
  constexpr std::array<std::string_view, 32> abi_names{
      "zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
      "a6",   "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};
  auto number = static_cast<std::uint64_t>(std::ranges::find(abi_names, name) - abi_names.begin());
  if (name.starts_with('x')) number = parse_integer(name.substr(1)).value_or(no_register);
  return number < abi_names.size() ? static_cast<unsigned>(number) : no_register;
}

std::string register_name(unsigned slot) { return concat("x", slot); }

unsigned slot_of(std::string_view name) {
  if (name == "X0") return no_register;
  return name.starts_with('X') ? parse_register(lower_case(name)) : vector_slot;
}

std::uint8_t destination(std::uint32_t word) { return field(word, 11, 7) == 0 ? no_register : field(word, 11, 7); }

void decode_atomic(std::uint32_t word, Instruction& instruction) {
  constexpr unsigned amoswap = 1;
  constexpr unsigned lr = 2;
  constexpr unsigned sc = 3;
  constexpr unsigned amomin = 0b10000;  // Its next two bits make it unsigned, and a maximum.
  const unsigned operation = field(word, 31, 27);
  const bool acquire = field(word, 26, 26);
  const bool release = field(word, 25, 25);
  instruction.order = {.acquire = acquire, .after_releases = acquire, .release = release};
  instruction.operand = destination(word);
  instruction.operation = Operation::update;
  instruction.addressing = instruction.reads;  // An AMO is one event, which waits for them all.
  const std::uint8_t source = field(word, 24, 20) == 0 ? no_register : field(word, 24, 20);
  const Extremum extremum{true, field(word, 29, 29) != 0, field(word, 30, 30) == 0, source};
  if (operation >= amomin) instruction.constant = std::bit_cast<std::uint32_t>(extremum);
  if (operation == lr) instruction.operation = Operation::load_exclusive;
  if (operation == sc) instruction.operation = Operation::store_exclusive;
  if (operation == amoswap && instruction.operand == no_register && !acquire)
    instruction.operation = Operation::swap_as_store;
}

Instruction decode_fence(std::uint32_t word) {
  constexpr std::uint32_t pause = 0x0100000f;
  constexpr std::uint32_t fence_tso = 0x8330000f;
  const bool loads_before = field(word, 25, 25);
  const bool stores_before = field(word, 24, 24);
  const bool loads_after = field(word, 21, 21);
  const bool stores_after = field(word, 20, 20);
  Instruction instruction;
  instruction.size = 4;
  instruction.operation = word == pause ? Operation::pause : Operation::fence;
  instruction.fence = {.load_load = loads_before && loads_after,
                       .load_store = loads_before && stores_after,
                       .store_load = stores_before && loads_after && word != fence_tso,
                       .store_store = stores_before && stores_after};
  return instruction;
}

// The status registers that Linux gives to a program: fflags, frm and fcsr; cycle, time and instret.
void decode_system(std::uint32_t word, Instruction& instruction) {
  const std::uint32_t status_register = word >> 20;
  instruction.operation = Operation::unsupported;
  if (field(word, 14, 12) == 0) return;
  instruction.operand = destination(word);
  if (status_register >= 1 && status_register <= 3) {
    instruction.operation = Operation::read_status;
    instruction.writes |= only(vector_slot);
  }
  if (status_register >= 0xc00 && status_register <= 0xc02) instruction.operation = Operation::read_counter;
}

void decode_plain_load(const Disassembly& disassembly, Instruction& instruction) {
  constexpr std::array<std::string_view, 5> signed_loads{"LB", "LH", "LW", "C_LW", "C_LWSP"};
  constexpr std::array<std::string_view, 6> other_loads{"LBU", "LHU", "LWU", "LD", "C_LD", "C_LDSP"};
  const bool is_signed = std::ranges::count(signed_loads, disassembly.opcode) != 0;
  if (!is_signed && std::ranges::count(other_loads, disassembly.opcode) == 0) return;
  instruction.late.slot = static_cast<std::uint8_t>(slot_of(disassembly.outputs.front()));
  instruction.late.signed_to = is_signed ? 8 : 0;
}

void decode_data_flow(const Disassembly& disassembly, Instruction& instruction) {
  static const auto loads = words("LB LH LW LD LBU LHU LWU FLW FLD");
  static const auto stores = words("SB SH SW SD FSW FSD");
  std::string_view name = disassembly.opcode;
  if (name.starts_with("C_")) name.remove_prefix(2);
  if (name.ends_with("SP")) name.remove_suffix(2);
  instruction.may_wait = !name.starts_with('B') && !name.starts_with('J') && !name.starts_with("FENCE");
  instruction.may_be_late = std::ranges::count(loads, name) != 0;
  if (instruction.may_be_late || std::ranges::count(stores, name) != 0)
    instruction.addressing = only(slot_of(disassembly.inputs.back()));
}

Instruction decode(const Disassembler& disassembler, std::span<const std::uint8_t> code) {
  const std::uint32_t word = first_word(code);
  if ((word & 0x707f) == 0x0f) return decode_fence(word);
  if (word == UINT32_MAX) return {.operation = Operation::trap, .size = 4};  // HotSpot retires compiled code with it.
  const Disassembly disassembly = disassembler.disassemble(code);
  Instruction instruction = with_registers(disassembly, slot_of);
  const std::string_view opcode = disassembly.opcode;
  if (opcode.empty()) return instruction;

  instruction.is_call = (opcode.ends_with("JAL") || opcode.ends_with("JALR")) && instruction.writes == only(1);
  if (opcode == "ECALL") {
    instruction.operation = Operation::system_call;
  } else if (opcode.ends_with("EBREAK") || opcode.ends_with("UNIMP")) {
    instruction.operation = opcode.ends_with("EBREAK") ? Operation::breakpoint : Operation::trap;
  } else if (field(word, 6, 0) == 0x2f) {
    decode_atomic(word, instruction);
  } else if (field(word, 6, 0) == 0x73) {
    decode_system(word, instruction);
  } else {
    decode_plain_load(disassembly, instruction);
    decode_data_flow(disassembly, instruction);
  }
  return instruction;
}

// jal, and jalr after auipc.
Address jump_target(Address pc, std::uint32_t word_before, std::uint32_t word) {
  const auto shifted = [](std::uint32_t bits, int by) {
    return static_cast<Address>(static_cast<std::int32_t>(bits) >> by);
  };
  if (field(word, 6, 0) == 0x6f)
    return pc + (shifted(word & 0x80000000, 11) | (word & 0xff000) | ((word >> 9) & 0x800) | ((word >> 20) & 0x7fe));
  if (field(word, 6, 0) != 0x67 || field(word_before, 6, 0) != 0x17) return 0;
  return pc - 4 + shifted(word_before & 0xfffff000, 0) + shifted(word, 20);
}

constexpr std::array cpus{CpuModel{"", 0x112d}};  // One bit for each letter of IMAFDC.

}  // namespace
}  // namespace riscv

const Isa riscv64{
    .architecture = Architecture::riscv64,
    .name = "riscv64",
    .memory_model = "RVWMO",
    .rules = {.update_is_one_event = true},
    .ordered_accesses_need_alignment = false,
    .pointer_tag = 0,
    .cpus = riscv::cpus,
    .elf_machine = EM_RISCV,
    .litmus_name = "RISCV",
    .llvm_triple = "riscv64-linux-gnu",
    .llvm_features = "+m,+a,+f,+d,+c",
    .stack_pointer = 2,
    .call_number = 17,
    .call_arguments = {10, 11, 12, 13, 14, 15},
    .call_result = 10,
    .clone_takes_tls_last = false,
    .abi = {.triple = "riscv64-linux-gnu",
            .cpu_description = "isa\t\t: rv64imafdc\nmmu\t\t: sv39\n",
            .has_restorer = false,
            .frame_size = 1088,
            .return_address = 1,
            .handler_arguments = {10, 11, 12},
            .return_code = 0x00000073'08b00893},
    .debug_registers = registers_in_order,
    .decode = riscv::decode,
    .smallest_instruction = 2,
    .jump_target = riscv::jump_target,
    .parse_register = riscv::parse_register,
    .register_name = riscv::register_name,
};

}  // namespace fastlock::explorer
