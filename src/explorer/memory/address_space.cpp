// The guest's bytes and page permissions, with a way back to a checkpoint.
#include "explorer/memory/address_space.hpp"

#include <algorithm>

namespace fastlock::explorer {

bool AddressSpace::admit_pages(Address address, std::uint64_t size, std::uint8_t permission) {
  if (size == 0) return true;
  if (address >= limits::address_space || size > limits::address_space - address) return false;
  for (std::size_t index = address / page::size; index <= (address + size - 1) / page::size; ++index) {
    if ((state(index * page::size) & permission) != permission) return false;
    if (pages_[index] & page::touched) continue;
    split_group(index / group_pages);
    save_pages(index, 1);
    pages_[index] |= page::touched;
    ++touched_pages_;
    if (has_checkpoint_) ++changed_pages_;
  }
  return true;
}

void AddressSpace::set_state(Address begin, Address end, std::uint8_t state) {
  const std::size_t last = end / page::size;
  for (std::size_t index = begin / page::size; index < last;) {
    const std::size_t group = index / group_pages;
    const std::size_t count = std::min(last, (group + 1) * group_pages) - index;
    if (count == group_pages && !groups_[group].split) {
      set_group(group, {state, false});
    } else {
      split_group(group);
      set_pages(index, count, state);
    }
    if (has_checkpoint_) changed_pages_ += count;
    index += count;
  }
}

void AddressSpace::set_group(std::size_t index, Group group) {
  if (has_checkpoint_) saved_groups_.push_back({index, groups_[index]});
  groups_[index] = group;
}

void AddressSpace::split_group(std::size_t index) {
  if (groups_[index].split) return;
  set_pages(index * group_pages, group_pages, groups_[index].state);
  set_group(index, {0, true});
}

void AddressSpace::set_pages(std::size_t first, std::size_t count, std::uint8_t state) {
  save_pages(first, count);
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  std::uint8_t* states = &pages_[first];
  for (; count >= 8; count -= 8, states += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, states, sizeof eight);
    eight = (eight & (page::touched * each_byte)) | (state * each_byte);
    std::memcpy(states, &eight, sizeof eight);
  }
  for (; count > 0; --count, ++states) *states = (*states & page::touched) | state;
}

// The first page of the range whose state matches, or the range's end.
template <typename Match>
Address AddressSpace::first_page(Address begin, Address end, Match matches) const {
  const std::size_t last = end / page::size;
  for (std::size_t index = begin / page::size; index < last;) {
    const Group group = groups_[index / group_pages];
    if (matches(group.split ? pages_[index] : group.state)) return index * page::size;
    index += group.split ? 1 : group_pages - index % group_pages;
  }
  return end;
}

bool AddressSpace::all_mapped(Address begin, Address end) const {
  return first_page(begin, end, [](std::uint8_t state) { return !(state & page::mapped); }) == end;
}

Address AddressSpace::next_touched(Address begin, Address end) const {
  return first_page(begin, end, [](std::uint8_t state) { return (state & page::touched) != 0; });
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
    std::memcpy(host(saved_cells_.back().address), &saved_cells_.back().value, sizeof saved_cells_.back().value);
  for (; !saved_pages_.empty(); saved_pages_.pop_back()) {
    const auto [first, count] = saved_pages_.back();
    std::memcpy(&pages_[first], saved_states_.data() + saved_states_.size() - count, count);
    saved_states_.resize(saved_states_.size() - count);
  }
  for (; !saved_groups_.empty(); saved_groups_.pop_back())
    groups_[saved_groups_.back().index] = saved_groups_.back().group;
  changed_pages_ = 0;
  touched_pages_ = touched_at_checkpoint_;
}

}  // namespace fastlock::explorer
