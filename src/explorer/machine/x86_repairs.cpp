// Carries out the x86-64 instructions that Unicorn 2.0 lacks, or gets wrong. A test compares them with a real CPU.
//
// It has no popcnt. It swaps the operands of pdep and pext, and mishandles the carry of blsi, the long fields of bextr
// and bzhi, an address relative to rip in rorx, and a match that runs off the end of a substring search.
#include "explorer/machine/executor.hpp"

namespace fastlock::explorer {
namespace x86 {
namespace {

using Operand = Disassembly::Operand;
using Vector = std::array<std::uint64_t, 2>;
constexpr std::uint64_t carry_flag = 1;
constexpr std::uint64_t zero_flag = 0x40;
constexpr std::uint64_t sign_flag = 0x80;
constexpr std::uint64_t overflow_flag = 0x800;
constexpr std::uint64_t arithmetic_flags = 0x8d5;
constexpr std::size_t operands_of_an_address = 5;  // Base, scale, index, displacement and segment.

unsigned slot_named(std::string_view name) {
  if (name.ends_with('W')) name.remove_suffix(1);
  return x86_64.parse_register(
      lower_case(name.starts_with('R') || name.starts_with('E') ? std::string(name) : concat("R", name)));
}

Address address_in(const Cpu& cpu, std::span<const Operand> parts, Address next_pc) {
  const auto value = [&](const Operand& part) {
    if (part.name == "RIP") return next_pc;
    return part.name.empty() ? 0 : cpu.get(slot_named(part.name));
  };
  const Address sum = value(parts[0]) + parts[1].number * value(parts[2]) + parts[3].number;
  const bool is_short = parts[0].name.starts_with('E') || parts[0].name.ends_with('D');
  return (is_short ? sum & low_bytes(4) : sum) + (parts[4].name == "FS" ? cpu.thread_pointer() : 0);
}

struct Computed {
  std::uint64_t value = 0;
  std::optional<std::uint64_t> flags{};
};

Computed compute_integer(std::string_view opcode, unsigned size, std::uint64_t first, std::uint64_t second) {
  const unsigned bits = 8 * size;
  const auto lowest = [](std::uint64_t value, std::uint64_t count) {
    return count >= 64 ? value : value & ((1ULL << count) - 1);
  };
  const auto with_flags = [bits](std::uint64_t value, bool carry) {
    return Computed{
        value, (carry ? carry_flag : 0) | (value == 0 ? zero_flag : 0) | ((value >> (bits - 1)) != 0 ? sign_flag : 0)};
  };
  if (opcode.starts_with("POPCNT")) return with_flags(static_cast<std::uint64_t>(std::popcount(first)), false);
  if (opcode.starts_with("BLSI")) return with_flags(first & (0 - first), first != 0);
  if (opcode.starts_with("BZHI")) return with_flags(lowest(first, second & 0xff), (second & 0xff) >= bits);
  if (opcode.starts_with("BEXTR"))
    return with_flags((second & 0xff) >= bits ? 0 : lowest(first >> (second & 0xff), second >> 8 & 0xff), false);
  if (opcode.starts_with("RORX"))
    return {std::rotr(size == 8 ? first : first << 32 | first, static_cast<int>(second % bits)) & low_bytes(size)};
  std::uint64_t result = 0;
  for (unsigned packed = 0; second != 0; second &= second - 1, ++packed) {
    const auto spread = static_cast<unsigned>(std::countr_zero(second));
    result |= opcode.starts_with("PDEP") ? (first >> packed & 1) << spread : (first >> spread & 1) << packed;
  }
  return {result};
}

// pcmpistri, pcmpestri, pcmpistrm and pcmpestrm, in the mode "equal ordered". Returns the flags.
std::uint64_t search_substring(Cpu& cpu, std::string_view opcode, const Vector& needle, const Vector& text,
                               std::uint64_t mode) {
  const unsigned size = 1 + (mode & 1);
  const unsigned count = 16 / size;
  const auto element = [size](const Vector& vector, unsigned index) {
    return vector.at(index * size / 8) >> (index * size % 8 * 8) & low_bytes(size);
  };
  const auto length_of = [&](const Vector& vector, unsigned slot) {
    if (opcode.starts_with("PCMPE"))
      return static_cast<unsigned>(std::min<std::int64_t>(count, std::abs(sign_extend(cpu.get(slot), 4))));
    unsigned length = 0;
    while (length < count && element(vector, length) != 0) ++length;
    return length;
  };
  const unsigned needle_length = length_of(needle, slot_named("RAX"));
  const unsigned text_length = length_of(text, slot_named("RDX"));
  std::uint32_t found = 0;
  Vector mask{};
  for (unsigned start = 0; start < count; ++start) {
    bool matches = true;
    for (unsigned i = 0; i < needle_length && start + i < count; ++i)
      matches = matches && start + i < text_length && element(needle, i) == element(text, start + i);
    if (matches == ((mode & 0x10) && (!(mode & 0x20) || start < text_length))) continue;
    found |= 1U << start;
    mask.at(start * size / 8) |= low_bytes(size) << (start * size % 8 * 8);
  }
  const int index = (mode & 0x40) ? static_cast<int>(std::bit_width(found)) - 1 : std::countr_zero(found);
  if (contains(opcode, "STRI")) cpu.set(slot_named("RCX"), found == 0 ? count : static_cast<unsigned>(index));
  if (contains(opcode, "STRM")) cpu.set_vector(0, (mode & 0x40) ? mask : Vector{found, 0});
  return (found != 0 ? carry_flag : 0) | (text_length < count ? zero_flag : 0) |
         (needle_length < count ? sign_flag : 0) | ((found & 1) ? overflow_flag : 0);
}

unsigned integer_size(std::string_view opcode) {
  if (contains(opcode, "64")) return 8;
  return contains(opcode, "32") ? 4 : 2;
}

Vector value_of(const Cpu& cpu, const Operand& operand, unsigned size) {
  if (operand.name.starts_with("XMM"))
    return cpu.vector(static_cast<unsigned>(parse_integer(operand.name.substr(3)).value_or(0)));
  return {operand.is_register ? cpu.get(slot_named(operand.name)) & low_bytes(size) : operand.number};
}

}  // namespace
}  // namespace x86

bool Executor::run_repaired() {
  const Disassembly& disassembly = code_.disassembly(pc_, instruction_->size);
  const std::string_view opcode = disassembly.opcode;
  const bool on_vectors = opcode.starts_with("PCMP");
  const unsigned size = on_vectors ? 16 : x86::integer_size(opcode);
  std::vector<x86::Vector> inputs;
  for (auto rest = std::span(disassembly.operands).subspan(on_vectors ? 0 : 1); !rest.empty(); rest = rest.subspan(1)) {
    x86::Vector& input = inputs.emplace_back();
    if (rest.size() >= x86::operands_of_an_address && !rest[1].is_register) {
      const Address address = x86::address_in(cpu_, rest, pc_ + instruction_->size);
      if (!space_.admit(address, size, page::readable)) bad_access("load from", address, size);
      if (halted_ || faulted_) return false;
      for (unsigned offset = 0; offset < size; offset += 8) any_load(address + offset, std::min(size, 8U));
      std::memcpy(input.data(), space_.host(address), size);
      rest = rest.subspan(x86::operands_of_an_address - 1);
    } else {
      input = x86::value_of(cpu_, rest[0], size);
    }
  }

  x86::Computed result;
  if (on_vectors) {
    result.flags = x86::search_substring(cpu_, opcode, inputs.at(0), inputs.at(1), inputs.at(2)[0]);
  } else {
    result = x86::compute_integer(opcode, size, inputs.front()[0], inputs.back()[0]);
    const unsigned slot = x86::slot_named(disassembly.operands[0].name);
    cpu_.set(slot, (size == 2 ? cpu_.get(slot) & ~low_bytes(2) : 0) | result.value);
  }
  if (result.flags) cpu_.set_flags((cpu_.flags() & ~x86::arithmetic_flags) | *result.flags);
  return true;
}

}  // namespace fastlock::explorer
