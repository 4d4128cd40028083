// The heap blocks, mappings and stacks that a logged schedule has had.
#include "explorer/core/memory_log.hpp"

#include <algorithm>

namespace fastlock::explorer {

void MemoryLog::add(Region region) {
  Layer& layer = region.kind == Region::Kind::block ? blocks_ : others_;
  const Address end = std::max(region.end, region.begin + 1);
  const std::uint32_t cut = find_in(layer, region.begin);
  for (auto old = layer.upper_bound(region.begin); old != layer.end() && regions_[old->second].begin < end;)
    old = layer.erase(old);
  if (regions_[cut].freed.thread != nobody && regions_[cut].begin < region.begin) layer[region.begin] = cut;
  // An access to the rest of a block's last word is an access to that block.
  layer[region.kind == Region::Kind::block ? (end + 7) & ~Address{7} : end] =
      static_cast<std::uint32_t>(regions_.size());
  regions_.push_back(std::move(region));
}

std::uint32_t MemoryLog::find_in(const Layer& layer, Address address) const {
  const auto found = layer.upper_bound(address);
  return found != layer.end() && regions_[found->second].begin <= address ? found->second : 0;
}

std::uint32_t MemoryLog::find(Address address) const {
  const std::uint32_t block = find_in(blocks_, address);
  return block != 0 ? block : find_in(others_, address);
}

MemoryLog::Region* MemoryLog::wants_pointers(Address address, Address pc) {
  constexpr std::size_t most_of_block = 32;
  constexpr unsigned most_at_instruction = 256;
  const std::uint32_t number = find_in(blocks_, address);
  Region& block = regions_[number];
  if (number == 0 || block.freed.thread != nobody || block.sightings.size() == most_of_block ||
      std::ranges::count(block.sightings, pc, &Sighting::pc) != 0)
    return nullptr;
  unsigned& count = sightings_at_[pc];
  if (count == most_at_instruction) return nullptr;
  ++count;
  return &block;
}

// Only a mapping that was made for a stack is known to be one thread's from end to end.
void MemoryLog::add_thread(ThreadId thread, Address stack_top) {
  Region stack = regions_[find_in(others_, stack_top - 1)];
  if (stack.kind != Region::Kind::unused_stack && stack.kind != Region::Kind::stack) return;
  stack.kind = Region::Kind::stack;
  stack.made.thread = thread;
  stack.stack_top = stack_top;
  add(std::move(stack));
}

}  // namespace fastlock::explorer
