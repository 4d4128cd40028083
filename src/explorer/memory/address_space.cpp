// The guest's bytes and page permissions, with a way back to a checkpoint.
#include "explorer/memory/address_space.hpp"

#include <algorithm>
#include <utility>

namespace fastlock::explorer {
namespace {
constexpr std::uint64_t each_byte = 0x0101010101010101;
}

bool AddressSpace::admit_pages(Address address, std::uint64_t size, std::uint8_t permission) {
  if (size == 0) return true;
  if (address >= limits::address_space || size > limits::address_space - address) return false;
  for (std::size_t index = address / page::size; index <= (address + size - 1) / page::size; ++index) {
    const Address begin = index * page::size;
    if (permission != 0 && (state(begin) & (permission | page::beyond_file)) != permission) return false;
    if (!(pages_[index] & page::touched)) {
      fill(begin);
      touch(index);
    }
    if (permission == page::writable && (pages_[index] & page::executable)) note_code_change(begin, begin + page::size);
  }
  return true;
}

void AddressSpace::touch(std::size_t index) {
  split_group(index / group_pages);
  save_pages(index, 1);
  pages_[index] |= page::touched;
  ++touched_pages_;
  if (has_checkpoint_) ++changed_pages_;
}

void AddressSpace::fill(Address page) {
  if (page >= limits::address_space || (pages_[page / page::size] & page::touched)) return;
  const std::string_view bytes = backing(page).substr(0, page::size);
  const char* source = bytes.empty() ? nullptr : bytes.data();
  if (std::exchange(filled_from_[page / page::size], source) == source) return;
  std::fill(std::ranges::copy(bytes, host(page)).out, host(page + page::size), 0);
}

void AddressSpace::note_code_change(Address begin, Address end) {
  ++code_changes_;
  if (has_checkpoint_) changed_code_.emplace(begin, end);
  on_code_change(begin, end);
}

void AddressSpace::set_state(Address begin, Address end, std::uint8_t state) {
  if ((state & page::executable) || next_with(page::executable, begin, end) != end) note_code_change(begin, end);
  end_ = std::max(end_, end);
  // Each run adds a difference between its ends, so the sum does not depend on how the runs were cut.
  for (Address from = begin, to = 0; hashes_states && from < end; from = to) {
    to = end_of_run(from, end);
    const unsigned old = this->state(from) & ~page::touched;
    hash_of_states_ += hash_of(to, state) - hash_of(from, state) - hash_of(to, old) + hash_of(from, old);
  }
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
  // The emulator translates code before it says that it is about to run it.
  for (Address each = begin; (state & page::executable) && each < end; each += page::size) fill(each);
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
    const std::uint8_t state = group.split ? pages_[index] : group.state;
    if (matches(state)) return index * page::size;
    std::uint64_t eight = 0;
    if (group.split && index % 8 == 0) std::memcpy(&eight, &pages_[index], sizeof eight);
    const std::size_t alike = index % 8 == 0 && eight == state * each_byte ? 8 : 1;
    index += group.split ? alike : group_pages - index % group_pages;
  }
  return end;
}

Address AddressSpace::end_of_run(Address begin, Address end) const {
  const unsigned same = state(begin) | page::touched;
  return first_page(begin, end, [same](unsigned other) { return (other | page::touched) != same; });
}

Address AddressSpace::start_of_run(Address address) const {
  const unsigned same = state(address) | page::touched;
  std::size_t index = address / page::size;
  while (index != 0 && (state((index - 1) * page::size) | page::touched) == same)
    index -= groups_[(index - 1) / group_pages].split ? 1 : (index - 1) % group_pages + 1;
  return index * page::size;
}

void AddressSpace::set_beyond_file(Address begin, Address end, bool is_beyond) {
  while (begin < end) {
    const unsigned old = state(begin) & ~page::touched;
    const Address next = end_of_run(begin, end);
    if (((old & page::beyond_file) != 0) != is_beyond)
      set_state(begin, next, static_cast<std::uint8_t>(old ^ page::beyond_file));
    begin = next;
  }
}

bool AddressSpace::all_mapped(Address begin, Address end) const {
  return first_page(begin, end, [](std::uint8_t state) { return !(state & page::mapped); }) == end;
}

Address AddressSpace::next_with(std::uint8_t bits, Address begin, Address end) const {
  if (begin >= end_) return end;
  const Address last = std::min(end, end_);
  const Address found = first_page(begin, last, [bits](std::uint8_t state) { return (state & bits) != 0; });
  return found == last ? end : found;
}

std::vector<AddressSpace::Run> AddressSpace::runs() const {
  std::vector<Run> all;
  for (Address begin = 0; begin < end_;) {
    const auto same = static_cast<std::uint8_t>(state(begin) & ~page::touched);
    const Address end = end_of_run(begin, end_);
    if (same != 0) all.push_back({begin, end, same});
    begin = end;
  }
  return all;
}

AddressSpace::Image AddressSpace::image() const {
  Image image{runs(), {}};
  for (Address each = next_touched(0, end_); each < end_; each = next_touched(each + page::size, end_)) {
    const std::string_view bytes(reinterpret_cast<const char*>(host(each)), page::size);
    const auto old = loaded_.touched.find(each);
    const bool is_same = old != loaded_.touched.end() && *old->second == bytes;
    image.touched.emplace_hint(image.touched.end(), each, is_same ? old->second : std::make_shared<std::string>(bytes));
  }
  return image;
}

void AddressSpace::load(const Image& image) {
  if (std::exchange(has_checkpoint_, false)) roll_back();
  forget_filling();
  for (Address each = next_touched(0, end_); each < end_; each = next_touched(each + page::size, end_))
    pages_[each / page::size] &= static_cast<std::uint8_t>(~page::touched);
  touched_pages_ = 0;
  for (const Run& run : runs()) set_state(run.begin, run.end, 0);
  for (const Run& run : image.runs) set_state(run.begin, run.end, run.state);
  for (const auto& [address, bytes] : image.touched) {
    touch(address / page::size);
    std::memcpy(host(address), bytes->data(), page::size);
  }
  loaded_ = image;
}

// So that the touched pages are filled afresh, once they are no longer touched.
void AddressSpace::forget_filling() {
  static constexpr char changed = 0;  // No page is backed by this.
  for (Address each = next_touched(0, end_); each < end_; each = next_touched(each + page::size, end_))
    filled_from_[each / page::size] = &changed;
}

void AddressSpace::forget_all() {
  forget_filling();
  roll_back();
}

void AddressSpace::save_page(Address address) {
  const Address begin = address - address % page::size;
  const std::string_view bytes(reinterpret_cast<const char*>(host(begin)), page::size);
  const bool zeros = bytes[0] == 0 && bytes.substr(1) == bytes.substr(0, page::size - 1);
  saved_bytes_.push_back({begin, std::string(zeros ? "" : bytes)});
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
  return_to({.touched_pages = touched_at_checkpoint_});
  for (const auto& [begin, bytes] : saved_bytes_)
    std::fill(std::ranges::copy(bytes, host(begin)).out, host(begin + page::size), 0);
  saved_bytes_.clear();
  changed_code_.clear();
}

AddressSpace::Mark AddressSpace::mark() const {
  return {saved_cells_.size(), saved_pages_.size(), saved_groups_.size(),
          changed_pages_,      touched_pages_,      hash_of_states_};
}

void AddressSpace::return_to(const Mark& mark) {
  for (; saved_cells_.size() > mark.cells; saved_cells_.pop_back())
    std::memcpy(host(saved_cells_.back().address), &saved_cells_.back().value, sizeof saved_cells_.back().value);
  for (const auto& [begin, end] : changed_code_) on_code_change(begin, end);
  for (; saved_pages_.size() > mark.pages; saved_pages_.pop_back()) {
    const auto [first, count] = saved_pages_.back();
    std::memcpy(&pages_[first], saved_states_.data() + saved_states_.size() - count, count);
    saved_states_.resize(saved_states_.size() - count);
  }
  for (; saved_groups_.size() > mark.groups; saved_groups_.pop_back())
    groups_[saved_groups_.back().index] = saved_groups_.back().group;
  changed_pages_ = mark.changed_pages;
  touched_pages_ = mark.touched_pages;
  hash_of_states_ = mark.hash_of_states;
}

}  // namespace fastlock::explorer
