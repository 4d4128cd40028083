// Decodes each of the guest's instructions once, and notices when code that was made at run time changes.
#pragma once

#include <bit>
#include <unordered_map>

#include "explorer/isa/machine_code.hpp"
#include "explorer/memory/address_space.hpp"
#include "explorer/program/program.hpp"

namespace fastlock::explorer {

class CodeCache {
 public:
  CodeCache(const Program& program, const AddressSpace& space);

  // An instruction of the program's own read-only code that has run before, or null.
  const Instruction* find(Address pc) const {
    const std::size_t slot = slot_of(pc);
    return slot < slots_ && table_[slot] != 0 ? &entries_[table_[slot]] : nullptr;
  }

  struct Fetched {
    const Instruction* instruction;
    bool changed;  // The emulator may hold a translation of other bytes.
  };
  Fetched fetch(Address pc);

  std::string text(Address pc) const { return disassembler_.text(bytes_at(pc)); }

 private:
  static constexpr std::size_t longest_instruction = 15;
  // Many instructions mean the same, and share one entry. That keeps what a schedule reads in the host's cache.
  using EntryNumber = std::uint16_t;  // 0 for none.
  static constexpr std::size_t most_entries = std::size_t{1} << 16;
  struct Hash {
    std::size_t operator()(const Instruction& key) const { return mix(mix(key.reads) + key.writes) + key.size; }
  };
  struct Generated {
    std::array<std::uint8_t, longest_instruction> bytes{};
    Instruction instruction;
  };

  // A misaligned address gets a slot that is out of range.
  std::size_t slot_of(Address pc) const { return std::rotr(pc - start_, alignment_bits_); }
  std::span<const std::uint8_t> bytes_at(Address pc) const { return {space_.host(pc), longest_instruction}; }

  const Isa& isa_;
  const AddressSpace& space_;
  Disassembler disassembler_;
  Address start_;
  int alignment_bits_;
  std::size_t slots_;
  SparseArray<EntryNumber> table_;
  SparseArray<Instruction> entries_{most_entries};
  std::unordered_map<Instruction, EntryNumber, Hash> entry_numbers_;
  std::unordered_map<Address, Generated> generated_;  // And any other code that the table cannot hold.
};

}  // namespace fastlock::explorer
