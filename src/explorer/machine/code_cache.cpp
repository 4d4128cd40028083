// Decodes each of the guest's instructions once, and notices when code changes.
#include "explorer/machine/code_cache.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace fastlock::explorer {
namespace {
constexpr Address no_pc = ~Address{0};

std::uint64_t key_of(std::uint32_t word, unsigned size) { return (word & low_bytes(size)) * 8 + size; }
}  // namespace

CodeCache::CodeCache(const Isa& isa, const AddressSpace& space, const Revision& revision)
    : isa_(isa),
      space_(space),
      orders_generously_(!revision.orders_sparingly && isa.order_generously),
      disassembler_(isa),
      misalignment_(isa.smallest_instruction - 1),
      alignment_bits_(std::countr_zero(isa.smallest_instruction)) {
  *last_ = {.pc = no_pc, .reads = 0, .writes = 0, .is_call = false, .instruction = nullptr, .next = last_};
}

// The disassembler is slow, and a large program has each word at many addresses.
Instruction CodeCache::meaning_at(Address pc) {
  const std::uint32_t word = first_word(bytes_at(pc));
  for (const unsigned size : {2U, 4U}) {
    if (const auto known = meanings_.find(key_of(word, size)); known != meanings_.end()) return *known->second;
  }
  Instruction instruction = isa_.decode(disassembler_, bytes_at(pc));
  if (orders_generously_) isa_.order_generously(word, instruction);
  if (instruction.size != 0 && isa_.smallest_instruction > 1)
    meanings_[key_of(word, instruction.size)] = &*instructions_.insert(instruction).first;
  return instruction;
}

const Instruction* CodeCache::decode(Address pc) {
  uncached_ = meaning_at(pc);
  if (uncached_.size == 0 || pc % page::size + uncached_.size > page::size || (pc & misalignment_) != 0 ||
      step_count_ == most_steps)
    return &uncached_;
  std::uint32_t& number = slots_[slot_of(pc)];
  if (number == 0) number = step_count_++;
  steps_[number] = {no_pc,
                    uncached_.reads,
                    uncached_.writes & all_registers,
                    uncached_.is_call,
                    &*instructions_.insert(uncached_).first,
                    &steps_[0]};
  return steps_[number].instruction;
}

Instruction CodeCache::decode_and_forget(Address pc) {
  if (const auto known = pages_.find(pc - pc % page::size); known != pages_.end()) {
    Step& step = steps_[slots_[known->second.first_slot + (pc % page::size >> alignment_bits_)]];
    step.pc = no_pc;
    step.instruction = nullptr;
  }
  return meaning_at(pc);
}

CodeCache::Step* CodeCache::follow_jump(Address pc) {
  const Instruction* instruction = find(pc);
  if (!instruction) return &steps_[0];
  Step* step = &steps_[slots_[slot_of(pc)]];
  if (instruction->operation == Operation::ordinary && !instruction->order.is_ordered() && !is_watched(pc))
    step->pc = pc;
  return last_->next = step;
}

void CodeCache::watch(Address pc) {
  if (pc >= limits::address_space) return;
  watched_[pc % watched_.size()] = true;
  steps_[slots_[slot_of(pc)]].pc = no_pc;
}

const Disassembly& CodeCache::disassembly(Address pc, std::size_t size) {
  const auto [entry, added] = disassemblies_.try_emplace(std::string(space_.host(pc), space_.host(pc + size)));
  if (added) entry->second = disassembler_.disassemble(bytes_at(pc));
  return entry->second;
}

void CodeCache::suspect(Address begin, Address end) {
  for (auto each = pages_.lower_bound(begin); each != pages_.end() && each->first < end; ++each) {
    const std::uint32_t first = std::exchange(first_slots_[each->first / page::size], 0);
    for (std::size_t slot = 0; first != 0 && slot < page::size >> alignment_bits_; ++slot)
      steps_[slots_[first + slot]].pc = no_pc;
  }
}

std::optional<CodeCache::Change> CodeCache::refresh(Address page) {
  const auto [entry, added] = pages_.try_emplace(page);
  if (pages_.size() >= most_pages) throw Error("the program has run code on more pages than the limit of 65,535");
  Page& known = entry->second;
  if (added) known.first_slot = static_cast<std::uint32_t>(pages_.size() * page::size >> alignment_bits_);
  first_slots_[page / page::size] = known.first_slot;

  const std::uint8_t* bytes = space_.host(page);
  if (!added && std::memcmp(bytes, known.bytes.data(), page::size) == 0) return std::nullopt;
  std::size_t first = 0;
  std::size_t last = page::size - 1;
  while (!added && bytes[first] == known.bytes.at(first)) ++first;
  while (!added && bytes[last] == known.bytes.at(last)) --last;
  std::memcpy(known.bytes.data(), bytes, page::size);
  for (std::size_t slot = slot_of(page + first - std::min(first, longest_instruction)); slot <= slot_of(page + last);
       ++slot)
    steps_[slots_[slot]].instruction = nullptr;
  return Change{page + first, page + last + 1};
}

}  // namespace fastlock::explorer
