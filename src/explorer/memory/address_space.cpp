// The guest's bytes and page permissions, with a way back to a checkpoint.
#include "explorer/memory/address_space.hpp"

namespace fastlock::explorer {
namespace {

// Thread stacks and malloc's arenas span thousands of pages in every schedule, so ranges go eight pages at a time.
constexpr std::uint64_t times_eight(std::uint8_t state) { return state * 0x0101010101010101ULL; }

std::uint64_t eight_states(const std::uint8_t& first) {
  std::uint64_t states = 0;
  std::memcpy(&states, &first, sizeof states);
  return states;
}

}  // namespace

bool AddressSpace::admit_pages(Address address, std::uint64_t size, std::uint8_t permission) {
  if (size == 0) return true;
  if (address >= limits::address_space || size > limits::address_space - address) return false;
  for (std::size_t index = address / page::size; index <= (address + size - 1) / page::size; ++index) {
    if ((pages_[index] & permission) != permission) return false;
    if (pages_[index] & page::touched) continue;
    save_pages(index, 1);
    pages_[index] |= page::touched;
    ++touched_pages_;
  }
  return true;
}

void AddressSpace::set_state(Address begin, Address end, std::uint8_t state) {
  std::size_t index = begin / page::size;
  const std::size_t last = end / page::size;
  save_pages(index, last - index);
  for (; index + 8 <= last; index += 8) {
    const std::uint64_t states = (eight_states(pages_[index]) & times_eight(page::touched)) | times_eight(state);
    std::memcpy(&pages_[index], &states, sizeof states);
  }
  for (; index < last; ++index) pages_[index] = (pages_[index] & page::touched) | state;
}

bool AddressSpace::all_mapped(Address begin, Address end) const {
  std::size_t index = begin / page::size;
  const std::size_t last = end / page::size;
  while (index + 8 <= last && (~eight_states(pages_[index]) & times_eight(page::mapped)) == 0) index += 8;
  while (index < last && (pages_[index] & page::mapped)) ++index;
  return index == last;
}

Address AddressSpace::next_touched(Address begin, Address end) const {
  std::size_t index = begin / page::size;
  const std::size_t last = end / page::size;
  while (index + 8 <= last && (eight_states(pages_[index]) & times_eight(page::touched)) == 0) index += 8;
  while (index < last && !(pages_[index] & page::touched)) ++index;
  return index * page::size;
}

void AddressSpace::save_pages(std::size_t first, std::size_t count) {
  if (!has_checkpoint_) return;
  saved_pages_.push_back({first, count});
  saved_states_.insert(saved_states_.end(), &pages_[first], &pages_[first] + count);
}

void AddressSpace::checkpoint() {
  has_checkpoint_ = true;
  touched_at_checkpoint_ = touched_pages_;
  saved_cells_.clear();
}

void AddressSpace::roll_back() {
  for (; !saved_cells_.empty(); saved_cells_.pop_back())
    write(saved_cells_.back().address, 8, saved_cells_.back().value);
  for (; !saved_pages_.empty(); saved_pages_.pop_back()) {
    const auto [first, count] = saved_pages_.back();
    std::memcpy(&pages_[first], saved_states_.data() + saved_states_.size() - count, count);
    saved_states_.resize(saved_states_.size() - count);
  }
  touched_pages_ = touched_at_checkpoint_;
}

}  // namespace fastlock::explorer
