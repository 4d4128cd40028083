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
  std::uint16_t schedule = 0;  // The last that used it. In any other, only `known` counts.
  std::uint8_t old_reads = 0;
  bool known : 1 = false;  // It is contended from its first use.
  bool saved : 1 = false;
  bool contended : 1 = false;
  bool deferred : 1 = false;  // While private: its last store had to commit after some that were still buffered.
};

class Cells {
 public:
  Cell& at(Address address) {
    Page* cells = table_[address / page::size].page;
    if (!cells) [[unlikely]]
      cells = add_page(address - address % page::size);
    Cell& cell = (*cells)[address % page::size / 8];
    if (cell.schedule != schedule_) {
      const bool known = cell.known;
      cell = {};
      cell.schedule = schedule_;
      cell.known = cell.contended = known;
    }
    return cell;
  }

  // Makes every cell unused.
  void reset() {
    if (++schedule_ != 0) return;
    schedule_ = 1;
    for (Page& cells : pages_) {
      for (Cell& cell : cells) cell.schedule = 0;
    }
  }

  // The cells that count as contended from their first use.
  void set_known(std::span<const Address> addresses) {
    for (const Address address : known_) mark(address, false);
    known_.assign(addresses.begin(), addresses.end());
    std::ranges::sort(known_);
    for (const Address address : known_) mark(address, true);
  }

 private:
  using Page = std::array<Cell, page::size / 8>;
  struct Entry {
    Page* page;
  };

  // A replay file may list any number at all.
  void mark(Address address, bool known) {
    if (address >= limits::address_space || address != cell_of(address)) return;
    if (Page* cells = table_[address / page::size].page) (*cells)[address % page::size / 8].known = known;
  }

  [[gnu::noinline]] Page* add_page(Address start) {
    Page* cells = table_[start / page::size].page = &pages_.emplace_back();
    for (auto each = std::ranges::lower_bound(known_, start); each != known_.end() && *each < start + page::size;
         ++each)
      mark(*each, true);
    return cells;
  }

  SparseArray<Entry> table_{limits::address_space / page::size};
  std::deque<Page> pages_;
  std::vector<Address> known_;
  std::uint16_t schedule_ = 1;
};

}  // namespace fastlock::explorer
