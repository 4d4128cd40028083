// Decodes each of the guest's instructions once, and notices when code that was made at run time changes.
#pragma once

#include <deque>
#include <unordered_map>

#include "explorer/isa/machine_code.hpp"
#include "explorer/memory/address_space.hpp"
#include "explorer/program.hpp"

namespace fastlock::explorer {

class CodeCache {
 public:
  CodeCache(const Program& program, const AddressSpace& space);

  // An instruction of the program's own read-only code that has run before, or null.
  const Instruction* find(Address pc) const {
    return pc - fixed_.address < fixed_.size ? table_[pc - fixed_.address].instruction : nullptr;
  }

  struct Fetched {
    const Instruction* instruction;
    bool changed;  // The emulator may hold a translation of other bytes.
  };
  Fetched fetch(Address pc);

  std::string text(Address pc) const { return disassembler_.text(bytes_at(pc)); }

 private:
  static constexpr std::size_t longest_instruction = 15;
  struct Entry {
    const Instruction* instruction;
  };
  struct Generated {
    std::array<std::uint8_t, longest_instruction> bytes{};
    Instruction instruction;
  };

  std::span<const std::uint8_t> bytes_at(Address pc) const { return {space_.host(pc), longest_instruction}; }

  const Isa& isa_;
  const AddressSpace& space_;
  Disassembler disassembler_;
  Segment fixed_;
  SparseArray<Entry> table_;
  std::deque<Instruction> decoded_;
  std::unordered_map<Address, Generated> generated_;
};

}  // namespace fastlock::explorer
