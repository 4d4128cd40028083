// Decodes each of the guest's instructions once, and notices when code that was made at run time changes.
#include "explorer/code_cache.hpp"

#include <algorithm>

namespace fastlock::explorer {

CodeCache::CodeCache(const Program& program, const AddressSpace& space)
    : isa_(*program.isa), space_(space), disassembler_(isa_), fixed_(program.fixed_code()), table_(fixed_.size + 1) {}

CodeCache::Fetched CodeCache::fetch(Address pc) {
  const std::span<const std::uint8_t> bytes = bytes_at(pc);
  if (pc - fixed_.address < fixed_.size) {
    table_[pc - fixed_.address].instruction = &decoded_.emplace_back(isa_.decode(disassembler_, bytes));
    return {&decoded_.back(), false};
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
