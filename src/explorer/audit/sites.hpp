// Finds the atomic and barrier instructions of a program's machine code, and the source lines that they come from.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "explorer/audit/source_notes.hpp"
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
};

struct BarrierSites {
  std::vector<BarrierSite> all;                 // In the order of the source.
  std::map<Address, Instruction> instructions;  // At each copy, each call, and each entry below.
  std::vector<Address> entries;                 // Of the compiler's atomic functions.
  std::vector<std::string> left_out;            // Libraries whose sources cannot be read, each with the reason.
};

// Leaves out code with no debug information, source files under the `ignored` directories, and instructions that are
// there only for another CPU model. Throws Error if a source file of the first module, the program, cannot be read.
BarrierSites find_sites(const Isa& isa, std::span<const Module> modules, const CpuModel& cpu,
                        const std::vector<std::string>& ignored);

std::vector<Ordering> orderings_of(const Instruction& instruction);  // An atomic one with none has Ordering::none.
Instruction without(Ordering ordering, Instruction instruction);

}  // namespace fastlock::explorer
