// Decodes each of the guest's instructions once, and notices when code changes.
#pragma once

#include <bitset>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "explorer/core/revisions.hpp"
#include "explorer/isa/machine_code.hpp"
#include "explorer/memory/address_space.hpp"

namespace fastlock::explorer {

// A page is trusted from refresh() until suspect().
class CodeCache {
 public:
  CodeCache(const Isa& isa, const AddressSpace& space, const Revision& revision);

  // An instruction on a trusted page that has been decoded before, or null.
  const Instruction* find(Address pc) const {
    return (pc & misalignment_) == 0 ? steps_[slots_[slot_of(pc)]].instruction : nullptr;
  }

  // What the usual instruction needs. Each remembers the one that came after it last time, which spares a look-up.
  struct Step {
    Address pc;  // All ones, unless its page is trusted and it is an ordinary instruction with no ordering.
    RegisterSet reads;
    RegisterSet writes : 63;
    bool is_call : 1;
    const Instruction* instruction;
    Step* next;
  };
  // The caller must check its pc.
  const Step& step_to(Address pc) {
    Step* step = expected_;
    if (step->pc != pc) [[unlikely]]
      step = follow_jump(pc);
    last_ = step;
    expected_ = step->next;
    return *step;
  }
  // From a trusted page. One that find() will not give lasts until the next call.
  const Instruction* decode(Address pc);
  Instruction decode_and_forget(Address pc);  // So that find() no longer gives it.
  const Disassembly& disassembly(Address pc, std::size_t size);
  std::string text(Address pc) const { return disassembler_.text(bytes_at(pc)); }

  // No step is given for a watched instruction. A few others count as watched too.
  void watch(Address pc);
  bool is_watched(Address pc) const { return watched_[pc % watched_.size()]; }

  bool is_trusted(Address pc) const { return first_slots_[pc / page::size] != 0; }
  void suspect(Address begin, Address end);
  // The bytes that differ from when the page was last trusted. The emulator may hold translations of the old ones.
  struct Change {
    Address begin;
    Address end;
  };
  std::optional<Change> refresh(Address page);

  static constexpr std::size_t longest_instruction = 15;

 private:
  static constexpr std::size_t most_steps = std::size_t{1} << 25;
  static constexpr std::size_t most_pages = std::size_t{1} << 16;
  struct Hash {
    std::size_t operator()(const Instruction& key) const { return mix(mix(key.reads) + key.writes) + key.size; }
  };
  struct Page {
    std::uint32_t first_slot = 0;
    std::array<std::uint8_t, page::size> bytes{};
  };

  [[gnu::noinline]] Step* follow_jump(Address pc);
  Instruction meaning_at(Address pc);
  std::size_t slot_of(Address pc) const { return first_slots_[pc / page::size] + (pc % page::size >> alignment_bits_); }
  std::span<const std::uint8_t> bytes_at(Address pc) const { return {space_.host(pc), longest_instruction}; }

  const Isa& isa_;
  const AddressSpace& space_;
  bool orders_generously_;
  Disassembler disassembler_;
  Address misalignment_;
  int alignment_bits_;
  SparseArray<std::uint32_t> first_slots_{limits::address_space / page::size + 1};  // The slots from 0 stay empty.
  SparseArray<std::uint32_t> slots_{most_pages * page::size};  // Each is the number of a step, or 0.
  SparseArray<Step> steps_{most_steps};                        // In the order in which they first ran, from 1.
  std::uint32_t step_count_ = 1;
  Step* last_ = &steps_[0];
  Step* expected_ = last_;
  std::unordered_set<Instruction, Hash> instructions_;  // Many mean the same, which keeps them in the host's cache.
  std::unordered_map<std::uint64_t, const Instruction*> meanings_;  // By their bytes, except on x86.
  std::map<Address, Page> pages_;
  Instruction uncached_;
  std::bitset<std::size_t{1} << 20> watched_;
  std::unordered_map<std::string, Disassembly> disassemblies_;  // By their bytes.
};

}  // namespace fastlock::explorer
