// x86-64: what each instruction means to x86-TSO, and the Linux calling convention. TSO needs no register dependencies.
#include <elf.h>

#include <algorithm>

#include "base/text.hpp"
#include "explorer/isa/machine_code.hpp"

namespace fastlock::explorer {
namespace x86 {
namespace {

enum Slot : std::uint8_t { rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11 };
constexpr std::array<std::uint8_t, 16> debug_registers{0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
constexpr std::array<std::string_view, 16> names{"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                                 "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

unsigned parse_register(std::string_view name) {
  for (unsigned slot = 0; slot < names.size(); ++slot) {
    const std::string low_half = slot < r8 ? concat("e", names.at(slot).substr(1)) : concat(names.at(slot), "d");
    if (name == names.at(slot) || name == low_half) return slot;
  }
  return no_register;
}

std::string register_name(unsigned slot) { return std::string(names.at(slot)); }

struct Rule {
  std::string_view opcode_prefix;
  Operation operation;
};
constexpr Rule rules[] = {
    {"MFENCE", Operation::fence},       {"CPUID", Operation::fence},        {"SYSCALL", Operation::system_call},
    {"PAUSE", Operation::pause},        {"RDTSC", Operation::read_counter}, {"TRAP", Operation::trap},
    {"UD1", Operation::trap},           {"INT3", Operation::breakpoint},    {"HLT", Operation::trap},
    {"INT", Operation::unsupported},    {"IN8", Operation::unsupported},    {"IN16", Operation::unsupported},
    {"IN32", Operation::unsupported},   {"OUT", Operation::unsupported},    {"SYS", Operation::unsupported},
    {"RDRAND", Operation::unsupported}, {"RDSEED", Operation::unsupported}, {"RDPMC", Operation::unsupported},
    {"RDMSR", Operation::unsupported},  {"WRMSR", Operation::unsupported},  {"XBEGIN", Operation::unsupported},
    {"V", Operation::unsupported},  // AVX. The emulator would run some of it as SSE, with wrong results.
};

// The emulator runs a program in ring 0, where these would not fault.
constexpr std::string_view privileged[] = {"CLI",     "STI",     "LGDT",    "LIDT",   "LLDT",   "LTR",
                                           "LMSW",    "CLTS",    "INVD",    "INVLPG", "WBINVD", "SWAPGS",
                                           "MOV64cr", "MOV64rc", "MOV64dr", "MOV64rd"};

// Unicorn 2.1 has these and 2.0 does not. With them, a replay would run on only some machines.
constexpr std::string_view only_in_later_emulators[] = {"MOVBE",  "PCLMUL",   "XSAVE",    "XRSTOR",   "XGETBV",
                                                        "XSETBV", "RDFSBASE", "RDGSBASE", "WRFSBASE", "WRGSBASE"};

// machine/x86_repairs.cpp says what is wrong with each.
bool needs_repair(const Disassembly& disassembly) {
  constexpr std::string_view always[] = {"POPCNT", "BLSI32", "BLSI64", "BEXTR32", "BEXTR64", "BZHI",
                                         "PDEP",   "PEXT32", "PEXT64", "RORX32m", "RORX64m"};
  constexpr std::uint64_t equal_ordered = 0x0c;
  const std::string_view opcode = disassembly.opcode;
  if (opcode.starts_with("PCMPISTR") || opcode.starts_with("PCMPESTR"))
    return (disassembly.operands.back().number & equal_ordered) == equal_ordered;
  return std::ranges::any_of(always, [&](std::string_view prefix) { return opcode.starts_with(prefix); });
}

Instruction decode(const Disassembler& disassembler, std::span<const std::uint8_t> code) {
  // LLVM takes a lock prefix for an instruction of its own, so it gets the bytes without one.
  constexpr std::uint8_t lock = 0xf0;
  constexpr std::array<std::uint8_t, 11> prefixes{lock, 0xf2, 0xf3, 0x2e, 0x36, 0x3e, 0x26, 0x64, 0x65, 0x66, 0x67};
  std::vector<std::uint8_t> bytes(code.begin(), code.end());
  const auto prefixes_end =
      std::ranges::find_if(bytes, [&](std::uint8_t byte) { return std::ranges::count(prefixes, byte) == 0; });
  bytes.erase(std::remove(bytes.begin(), prefixes_end, lock), prefixes_end);
  const std::size_t locks = code.size() - bytes.size();

  const Disassembly disassembly = disassembler.disassemble(bytes);
  const std::string_view opcode = disassembly.opcode;
  Instruction instruction;
  instruction.size = static_cast<std::uint8_t>(disassembly.size + locks);
  instruction.is_call = disassembly.is_call;
  const auto* rule =
      std::ranges::find_if(rules, [&](const Rule& each) { return opcode.starts_with(each.opcode_prefix); });
  if (rule != std::end(rules)) instruction.operation = rule->operation;
  if (needs_repair(disassembly)) instruction.operation = Operation::repaired;
  const auto is_this = [&](std::string_view prefix) { return opcode.starts_with(prefix); };
  if (opcode.empty() || std::ranges::any_of(privileged, is_this) ||
      std::ranges::any_of(only_in_later_emulators, is_this))
    instruction.operation = Operation::unsupported;

  // The prefixes of lock elision also stand alone, before a locked instruction or a plain store.
  if (opcode == "XACQUIRE_PREFIX" || opcode == "XRELEASE_PREFIX") instruction.operation = Operation::unsupported;
  instruction.order.locked = locks != 0 || (opcode.starts_with("XCHG") && opcode.ends_with("rm"));
  if (instruction.order.locked && instruction.operation == Operation::ordinary)
    instruction.operation = Operation::fence;
  if (instruction.operation == Operation::fence) instruction.fence = full_fence;
  if (instruction.operation == Operation::breakpoint) instruction.constant = instruction.size;
  if (instruction.operation == Operation::read_counter) {
    instruction.operand = rax;
    instruction.high_half = rdx;
    if (opcode == "RDTSCP") instruction.cleared = rcx;
  }
  return instruction;
}

constexpr std::array cpus{CpuModel{"", 0}};

}  // namespace
}  // namespace x86

// An x86-64-v2 CPU from AMD, with BMI1, BMI2 and lzcnt, and without AVX. Intel's would have to describe its caches
// in more leaves.
std::array<std::uint32_t, 4> x86_identity(std::uint32_t leaf, std::uint32_t subleaf) {
  constexpr auto bits = [](auto... numbers) { return ((1U << numbers) | ...); };
  constexpr std::uint32_t extended = 0x80000000;
  switch (leaf) {
    case 0:
    case extended:
      return {leaf == 0 ? 7 : extended + 8, 0x68747541, 0x444d4163, 0x69746e65};  // "AuthenticAMD"
    case 1:  // SSE3, SSSE3, CX16, SSE4.1, SSE4.2 and POPCNT; FPU, TSC, CX8, CMOV, CLFSH, MMX, FXSR, SSE and SSE2.
      return {0x00800f12, 0x00040800, bits(0, 9, 13, 19, 20, 23), bits(0, 4, 8, 15, 19, 23, 24, 25, 26)};
    case 7:
      return {0, subleaf == 0 ? bits(3, 8) : 0, 0, 0};
    case extended + 1:  // LAHF, LZCNT and PREFETCHW; SYSCALL, NX, RDTSCP and long mode.
      return {0x00800f12, 0, bits(0, 5, 8), bits(11, 20, 27, 29)};
    case extended + 5:  // The first-level caches have 32 KiB,
      return {0, 0, 0x20080140, 0x20080140};
    case extended + 6:  // the second 512 KiB, and the third 16 MiB.
      return {0, 0, 0x02006140, 0x00808140};
    case extended + 8:  // Addresses have 48 bits, and there are four cores.
      return {0x3030, 0, 3, 0};
    default:
      return {};
  }
}

// What Unicorn 2.0 answers for its default CPU. Later versions describe another.
std::array<std::uint32_t, 4> first_x86_identity(std::uint32_t leaf, std::uint32_t subleaf) {
  struct Row {
    std::uint32_t leaf;
    std::array<std::uint32_t, 4> answer;
    std::optional<std::uint32_t> subleaf{};
  };
  static constexpr Row rows[] = {
      {0, {0xd, 0x68747541, 0x444d4163, 0x69746e65}},
      {1, {0x663, 0x800, 0x2182200, 0x7088100}},
      {2, {1, 0, 0, 0x2c307d}},
      {4, {0x121, 0x1c0003f, 0x3f, 1}, 0},
      {4, {0x122, 0x1c0003f, 0x3f, 1}, 1},
      {4, {0x143, 0x3c0003f, 0xfff, 1}, 2},
      {5, {0, 0, 3, 0}},
      {7, {0, 0x180108, 0, 0}, 0},
      {0x80000000, {0x8000000a, 0x68747541, 0x444d4163, 0x69746e65}},
      {0x80000001, {0x663, 0, 0x1031, 0xa8000000}},
      {0x80000002, {0x554d4551, 0x72695620, 0x6c617574, 0x55504320}},
      {0x80000003, {0x72657620, 0x6e6f6973, 0x352e3220, 0x2b}},
      {0x80000005, {0x1ff01ff, 0x1ff01ff, 0x40020140, 0x40020140}},
      {0x80000006, {0, 0x42004200, 0x2008140, 0}},
      {0x80000008, {0x3028, 0, 0, 0}},
  };
  for (const Row& row : rows) {
    if (row.leaf == leaf && row.subleaf.value_or(subleaf) == subleaf) return row.answer;
  }
  return {};
}

const Isa x86_64{
    .architecture = Architecture::x86_64,
    .name = "x86_64",
    .memory_model = "x86-TSO",
    .rules = {.total_store_order = true},
    .ordered_accesses_need_alignment = false,
    .pointer_tag = 0,
    .cpus = x86::cpus,
    .elf_machine = EM_X86_64,
    .litmus_name = "X86_64",
    .llvm_triple = "x86_64-linux-gnu",
    .llvm_features = "",
    .stack_pointer = x86::rsp,
    .call_number = x86::rax,
    .call_arguments = {x86::rdi, x86::rsi, x86::rdx, x86::r10, x86::r8, x86::r9},
    .call_result = x86::rax,
    .clone_takes_tls_last = true,
    .abi = {.triple = "x86_64-linux-gnu",
            .epoll_data_offset = 4,
            .has_generic_stat = false,
            .has_low_mappings = true,
            .call_size = 2,
            .call_return_address = x86::rcx,
            .call_flags = x86::r11,
            .red_zone = 128,
            .frame_size = 952,
            .context_offset = 8,
            .info_offset = 312,
            .mask_offset = 296,
            .pc_offset = 168,
            .fault_address_offset = 216,
            .handler_arguments = {x86::rdi, x86::rsi, x86::rdx}},
    .debug_registers = x86::debug_registers,
    .decode = x86::decode,
    .smallest_instruction = 1,
    .jump_target = nullptr,
    .parse_register = x86::parse_register,
    .register_name = x86::register_name,
};

}  // namespace fastlock::explorer
