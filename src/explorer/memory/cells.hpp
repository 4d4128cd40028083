// What the memory model knows about each 8-byte cell that a schedule has used.
#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <span>
#include <vector>

#include "explorer/memory/address_space.hpp"

namespace fastlock::explorer {

// A cell starts private: guest memory holds its value, and its stores skip the buffer. Once it is tracked, its History
// holds the value and guest memory is scratch. A contended cell is always tracked.
struct Cell {
  struct Use {
    Position at = 0;
    ThreadId thread = nobody;
  };

  Use write;
  std::array<Use, 2> reads;    // By the last two threads that read it, the latest first.
  Position view = 0;           // While private: what a load by the writer depends on.
  std::uint32_t newest = 0;    // Its last store in the History, or 0 while private.
  std::uint16_t buffered = 0;  // How many stores to it wait in buffers.
  std::uint8_t old_reads = 0;
  bool used : 1 = false;
  bool saved : 1 = false;
  bool contended : 1 = false;
  bool deferred : 1 = false;  // While private: its last store had to commit after some that were still buffered.
};

class Cells {
 public:
  Cell& at(Address address) {
    if (Page* cells = table_[address / page::size].page) [[likely]] {
      Cell& cell = (*cells)[address % page::size / 8];
      if (cell.used) return cell;
    }
    return first_use(address);
  }

  void reset() {
    for (Cell* cell : used_) *cell = {};
    used_.clear();
  }

  // The cells that count as contended from their first use.
  void set_known(std::span<const Address> addresses) {
    known_.assign(addresses.begin(), addresses.end());
    std::ranges::sort(known_);
  }

 private:
  using Page = std::array<Cell, page::size / 8>;
  struct Entry {
    Page* page;
  };

  [[gnu::noinline]] Cell& first_use(Address address) {
    Entry& entry = table_[address / page::size];
    if (!entry.page) entry.page = &pages_.emplace_back();
    Cell& cell = (*entry.page)[address % page::size / 8];
    cell.used = true;
    cell.contended = std::ranges::binary_search(known_, cell_of(address));
    used_.push_back(&cell);
    return cell;
  }

  SparseArray<Entry> table_{limits::address_space / page::size};
  std::deque<Page> pages_;
  std::vector<Cell*> used_;
  std::vector<Address> known_;
};

}  // namespace fastlock::explorer
