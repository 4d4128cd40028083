// The guest's bytes and page permissions, with a way back to a checkpoint.
#pragma once

#include <sys/mman.h>

#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "explorer/core/basics.hpp"

namespace fastlock::explorer {

// A huge array of zeros that costs memory only where it is used.
template <typename Element>
class SparseArray {
 public:
  explicit SparseArray(std::size_t count)
      : bytes_(count * sizeof(Element)),
        memory_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (memory_ == MAP_FAILED)
      throw Error("cannot reserve address space for the guest: each job needs 68 GiB (see ulimit -v)");
  }
  ~SparseArray() { munmap(memory_, bytes_); }
  SparseArray(const SparseArray&) = delete;
  SparseArray& operator=(const SparseArray&) = delete;

  Element& operator[](std::size_t index) const { return static_cast<Element*>(memory_)[index]; }

 private:
  std::size_t bytes_;
  void* memory_;
};

namespace page {
constexpr Address size = 4096;
constexpr Address round_up(Address address) { return (address + size - 1) & ~(size - 1); }

// The first three are Linux's PROT_ bits.
constexpr std::uint8_t readable = 1;
constexpr std::uint8_t writable = 2;
constexpr std::uint8_t executable = 4;
constexpr std::uint8_t mapped = 8;
constexpr std::uint8_t released = 16;     // It was mapped once.
constexpr std::uint8_t touched = 32;      // It may hold something other than what backs it.
constexpr std::uint8_t beyond_file = 64;  // It maps a file that ends before it, so no access is allowed.
}  // namespace page

// The memory model works in cells: aligned words of 8 bytes.
constexpr Address cell_of(Address address) { return address & ~Address{7}; }

// Calls `visit(address, size, offset)` for each part of a range that lies within one cell.
template <typename Visit>
void for_each_cell(Address address, std::size_t size, Visit visit) {
  for (std::size_t offset = 0; offset < size;) {
    const std::size_t room = 8 - (address + offset) % 8;
    const std::size_t part = room < size - offset ? room : size - offset;
    visit(address + offset, static_cast<unsigned>(part), offset);
    offset += part;
  }
}

class AddressSpace {
 public:
  // What a page holds until it is touched; the rest of it is zeros. The bytes must never change or be freed.
  std::function<std::string_view(Address page)> backing = [](Address) { return std::string_view(); };
  // Called when the instructions of a range may be about to change.
  std::function<void(Address begin, Address end)> on_code_change = [](Address, Address) {};

  std::uint8_t* host(Address address) const { return &bytes_[address]; }
  std::uint8_t state(Address address) const {
    if (address >= limits::address_space) return 0;
    const Group group = groups_[address / page::size / group_pages];
    return group.split ? pages_[address / page::size] : group.state;
  }

  // Whether every page of the range has `permission`. Those pages then count as touched.
  bool admit(Address address, std::uint64_t size, std::uint8_t permission) {
    if (is_admitted(address, permission) && size <= page::size - address % page::size) return true;
    return admit_pages(address, size, permission);
  }
  // A store to code never is, so that admit() sees each.
  bool is_admitted(Address address, std::uint8_t permission) const {
    const unsigned wanted = permission | page::touched;
    const unsigned unwanted = page::beyond_file | (permission == page::writable ? page::executable : 0);
    return address < limits::address_space && (pages_[address / page::size] & (wanted | unwanted)) == wanted;
  }
  std::size_t memory_in_use() const { return touched_pages_ * page::size + changed_pages_; }

  // Makes host() right for a page that need not be touched.
  void fill(Address page);
  void note_code_change(Address begin, Address end);
  std::uint64_t code_changes() const { return code_changes_; }  // It grows at each.

  // Gives whole pages a new state, and leaves their contents alone.
  void set_state(Address begin, Address end, std::uint8_t state);
  void set_beyond_file(Address begin, Address end, bool is_beyond);
  bool all_mapped(Address begin, Address end) const;

  // The first page of the range that has any of these bits, or the range's end.
  Address next_with(std::uint8_t bits, Address begin, Address end) const;
  Address next_touched(Address begin, Address end) const { return next_with(page::touched, begin, end); }

  Address start_of_run(Address address) const;  // Of pages that are alike, whether touched or not.

  struct Run {
    Address begin;
    Address end;
    std::uint8_t state;
  };
  std::vector<Run> runs() const;  // Of pages that are alike, whether touched or not.

  // All that another address space needs in order to become a copy.
  struct Image {
    std::vector<Run> runs;
    std::map<Address, std::shared_ptr<const std::string>> touched;  // It shares what the last one loaded has too.
  };
  Image image() const;
  void load(const Image& image);  // In place of all that it had, and with no checkpoint.
  void forget_all();              // Empties one whose checkpoint was empty. No cell need have been saved.

  // Both stay within one cell.
  std::uint64_t read(Address address, unsigned size) const {
    return (word(cell_of(address)) >> (address % 8 * 8)) & low_bytes(size);
  }
  void write(Address address, unsigned size, std::uint64_t value) const {
    const std::uint64_t mask = low_bytes(size) << (address % 8 * 8);
    const std::uint64_t merged = (word(cell_of(address)) & ~mask) | ((value << (address % 8 * 8)) & mask);
    std::memcpy(host(cell_of(address)), &merged, sizeof merged);
  }

  // roll_back() restores page states by itself, but only those cells and pages that were saved before they changed.
  void checkpoint();
  void save_cell(Address address) { saved_cells_.push_back({cell_of(address), word(cell_of(address))}); }
  void save_page(Address address);
  void roll_back();

  // The same for a later moment, except that the caller restores the cells that had been saved by then.
  struct Mark {
    std::size_t cells = 0;
    std::size_t pages = 0;
    std::size_t groups = 0;
    std::size_t changed_pages = 0;
    std::size_t touched_pages = 0;
    std::uint64_t hash_of_states = 0;
  };
  Mark mark() const;
  void return_to(const Mark& mark);

  bool hashes_states = false;
  std::uint64_t hash_of_states() const { return hash_of_states_; }  // Of how they differ from the checkpoint.

 private:
  // Thread stacks and malloc's arenas span thousands of pages in every schedule, so a group of untouched pages that are
  // all alike has one state. Its entries in pages_ are zero until it is split.
  static constexpr std::size_t group_pages = 256;
  struct Group {
    std::uint8_t state;
    bool split;
  };
  struct SavedGroup {
    std::size_t index;
    Group group;
  };
  struct SavedCell {
    Address address;
    std::uint64_t value;
  };
  struct SavedBytes {
    Address page;
    std::string bytes;  // Empty for zeros.
  };
  struct SavedPages {
    std::size_t first;
    std::size_t count;
  };

  std::uint64_t word(Address cell) const {
    std::uint64_t value = 0;
    std::memcpy(&value, host(cell), sizeof value);
    return value;
  }
  bool admit_pages(Address address, std::uint64_t size, std::uint8_t permission);
  void forget_filling();
  template <typename Match>
  Address first_page(Address begin, Address end, Match matches) const;
  Address end_of_run(Address begin, Address end) const;
  void touch(std::size_t index);
  void set_group(std::size_t index, Group group);
  void split_group(std::size_t index);
  void set_pages(std::size_t first, std::size_t count, std::uint8_t state);
  void save_pages(std::size_t first, std::size_t count);

  SparseArray<std::uint8_t> bytes_{limits::address_space + page::size};
  SparseArray<std::uint8_t> pages_{limits::address_space / page::size};
  SparseArray<Group> groups_{limits::address_space / page::size / group_pages};
  SparseArray<const char*> filled_from_{limits::address_space / page::size};  // Roll-backs leave pages filled.
  Address end_ = 0;  // No page from here on has ever had a state.
  std::size_t touched_pages_ = 0;
  std::size_t changed_pages_ = 0;  // Since the checkpoint. Each counts as a byte of memory.

  std::uint64_t hash_of_states_ = 0;
  std::uint64_t code_changes_ = 0;

  Image loaded_;

  bool has_checkpoint_ = false;
  std::size_t touched_at_checkpoint_ = 0;
  std::vector<SavedCell> saved_cells_;
  std::vector<SavedBytes> saved_bytes_;
  std::set<std::pair<Address, Address>> changed_code_;
  std::vector<SavedGroup> saved_groups_;
  std::vector<SavedPages> saved_pages_;
  std::vector<std::uint8_t> saved_states_;
};

}  // namespace fastlock::explorer
