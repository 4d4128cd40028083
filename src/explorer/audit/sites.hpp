// Finds the atomic and barrier instructions of a program's machine code, and the source lines that they come from.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "explorer/audit/source_notes.hpp"
#include "explorer/isa/machine_code.hpp"
#include "explorer/program/program.hpp"

namespace fastlock::explorer {

// One place in the machine code. In one of the compiler's atomic functions, such as __aarch64_swp4_rel, an instruction
// belongs to whichever line has called the function.
struct Copy {
  Address pc = 0;
  Address call = 0;  // Zero outside those functions.

  auto operator<=>(const Copy&) const = default;
};

// One ordering of one instruction in the source. Inlining may have made many copies of it.
struct BarrierSite {
  std::string file;
  unsigned line = 0;
  std::string instruction;
  Ordering ordering = Ordering::none;
  std::vector<Copy> copies{};
  Note note{};
  // It is the aq bit of an SC or the rl bit of an LR, with no other bit to back it, and a RISC-V CPU may ignore it.
  bool is_lone = false;

  // A site in generated code has this in place of a line, copies and a note. Its `file` names its place.
  struct Generated {
    std::map<Address, Instruction> instructions{};
    std::set<std::size_t> trials{};  // That have this code, and ran it in a schedule.
  } generated{};
  bool is_generated() const { return !generated.instructions.empty(); }
};

struct BarrierSites {
  std::vector<BarrierSite> all;                 // In the order of the source, and then those in generated code.
  std::map<Address, Instruction> instructions;  // At each copy, each call, and each entry below.
  std::vector<Address> entries;                 // Of the compiler's atomic functions.
  std::vector<std::string> left_out;            // Libraries whose sources cannot be read, each with the reason.
  bool looks_at_generated_code = false;         // The audit then adds the sites that it finds there.
  std::set<Address> generated_late;             // Barriers that were written after schedules began, and are no sites.
};

// Leaves out code with no debug information, source files under the `ignored` directories, and instructions that are
// there only for another CPU model. Throws Error if a source file of the first module, the program, cannot be read.
BarrierSites find_sites(const Isa& isa, std::span<const Module> modules, const CpuModel& cpu,
                        const std::vector<std::string>& ignored);

std::vector<Ordering> orderings_of(const Instruction& instruction);  // An atomic one with none has Ordering::none.
// The RISC-V manual promises no ordering for sc.aq or lr.rl. That does no harm if the other half of the pair has the
// same ordering. `partner` is that half's, if there is one. Arm has no such instructions.
bool is_lone(const Instruction& instruction, Order partner);
std::string mnemonic_of(const Disassembler& disassembler, std::vector<std::uint8_t> bytes,
                        const Instruction& instruction);
Instruction without(Ordering ordering, Instruction instruction);

}  // namespace fastlock::explorer
