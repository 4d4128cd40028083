// Decodes each of the guest's instructions once, and notices when code that was made at run time changes.
#include "explorer/machine/code_cache.hpp"

#include <algorithm>

namespace fastlock::explorer {

CodeCache::CodeCache(const Program& program, const AddressSpace& space)
    : isa_(*program.isa),
      space_(space),
      disassembler_(isa_),
      start_(program.fixed_code().address),
      alignment_bits_(std::countr_zero(isa_.smallest_instruction)),
      slots_(program.fixed_code().size >> alignment_bits_),
      table_(slots_ + 1) {}

CodeCache::Fetched CodeCache::fetch(Address pc) {
  const std::span<const std::uint8_t> bytes = bytes_at(pc);
  if (const std::size_t next = entry_numbers_.size() + 1; slot_of(pc) < slots_ && next < most_entries) {
    const auto& [instruction, number] =
        *entry_numbers_.try_emplace(isa_.decode(disassembler_, bytes), static_cast<EntryNumber>(next)).first;
    entries_[number] = instruction;
    table_[slot_of(pc)] = number;
    return {&entries_[number], false};
  }
  const auto [entry, added] = generated_.try_emplace(pc);
  Generated& known = entry->second;
  const std::size_t size =
      known.instruction.size == 0 ? bytes.size() : std::min<std::size_t>(known.instruction.size, bytes.size());
  if (!added && std::equal(bytes.data(), bytes.data() + size, known.bytes.data())) return {&known.instruction, false};
  std::ranges::copy(bytes, known.bytes.begin());
  known.instruction = isa_.decode(disassembler_, bytes);
  return {&known.instruction, true};
}

}  // namespace fastlock::explorer
