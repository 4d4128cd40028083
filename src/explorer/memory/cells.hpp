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
    std::uint16_t fences = 0;  // How many its thread had made.
  };

  Use write{};
  std::array<Use, 2> reads{};  // By the last two threads that read it, the latest first.
  Position view = 0;           // While private: what a load by the writer depends on.
  std::uint32_t newest = 0;    // Its last store in the History, or 0 while private.
  std::uint32_t stamp = 0;     // Of its last use. If that was in another schedule, only `known` counts.
  std::uint16_t buffered = 0;  // How many stores to it wait in buffers.
  std::uint8_t old_reads = 0;
  bool known : 1 = false;  // It is contended from its first use.
  bool saved : 1 = false;
  bool contended : 1 = false;
  bool deferred : 1 = false;   // While private: its last store had to commit after some that were still buffered.
  bool crowded : 1 = false;    // A third thread has read it, so `reads` lacks one that may matter.
  bool discarded : 1 = false;  // It is below a stack pointer, and a MemoryHash leaves it out.
  bool summary : 1 = false;    // It stands for every cell of a page, all of them private.
};

// A Cell is five times the size of what it describes. So the pages that a schedule uses after its first few hundred
// have one summary each, until something on them stops being private. A summary can only order more.
class Cells {
 public:
  explicit Cells(bool summarises = true) : exact_pages_(summarises ? 512 : SIZE_MAX) {}

  // It may be a summary.
  Cell& at(Address address) {
    Entry& entry = table_[address / page::size];
    if (!entry.is_entered) [[unlikely]]
      enter_page(address - address % page::size);
    Cell& cell = entry.cells[address / 8 & entry.mask];
    // Built in place, or on a path that GCC thinks rare, a new Cell takes slow string instructions.
    if (cell.stamp != stamp_) [[likely]] {
      if (journalled_) [[unlikely]]
        return note_change(cell, address);
      std::memcpy(&cell, &unused_cells[cell.known ? 1 : 0], sizeof cell);
      cell.stamp = stamp_;
    }
    return cell;
  }
  bool is_used(const Cell& cell) const { return cell.stamp >= first_stamp_; }

  // Null unless it is tracked. Unlike at(), this does not count as a use of its page.
  const Cell* tracked(Address address) const {
    const Entry& entry = table_[address / page::size];
    if (!entry.is_entered) return nullptr;
    const Cell& cell = entry.cells[address / 8 & entry.mask];
    return is_used(cell) && cell.newest != 0 ? &cell : nullptr;
  }

  // Unless this schedule has not used it, or its page has a summary.
  const Cell* if_used(Address address) const {
    const Entry& entry = table_[address / page::size];
    if (!entry.is_entered || entry.mask == 0) return nullptr;
    const Cell& cell = entry.cells[address / 8 & entry.mask];
    return is_used(cell) ? &cell : nullptr;
  }

  // Gives each cell of a summarised page a copy of the summary.
  Cell& split(Address address) {
    Cell summary = at(address);
    summary.summary = false;
    use_exact_page(address - address % page::size).fill(summary);
    return at(address);
  }

  // Calls `visit(cell, address)` for each tracked cell of a page.
  template <typename Visit>
  void for_each_tracked(Address start, Visit visit) {
    const Entry& entry = table_[start / page::size];
    if (!entry.is_entered || entry.mask == 0) return;
    for (std::size_t i = 0; i <= entry.mask; ++i) {
      if (is_used(entry.cells[i]) && entry.cells[i].newest != 0) visit(entry.cells[i], start + 8 * i);
    }
  }

  // Makes every cell unused.
  void reset() {
    leave_pages(0);
    summaries_.clear();
    journal_.clear();
    if (last_stamp_ > INT32_MAX) {
      last_stamp_ = 0;
      for (Page& cells : pages_) {
        for (Cell& cell : cells) cell.stamp = 0;
      }
    }
    first_stamp_ = stamp_ = ++last_stamp_;
  }
  bool has_summaries() const { return !summaries_.empty(); }

  // The journal has each cell as it was before its first use since turn_page(). A cell that was unused has no stamp
  // there. It is of no use once a page has a summary.
  struct Change {
    Cell* cell;
    Address address;
    std::uint64_t word;  // In guest memory.
    Cell before;
  };
  void keep_journal(const AddressSpace* space) { journalled_ = space; }  // From the next reset().
  bool keeps_journal() const { return journalled_ != nullptr; }
  const std::vector<Change>& journal() const { return journal_; }
  void turn_page() { last_stamp_ = std::max(last_stamp_, ++stamp_); }

  struct Mark {
    std::size_t changes = 0;
    std::size_t pages = 0;
    std::uint32_t stamp = 0;
  };
  Mark mark() const { return {journal_.size(), entered_.size(), stamp_}; }  // Just after turn_page().
  void return_to(const Mark& mark) {
    for (; journal_.size() > mark.changes; journal_.pop_back()) {
      const Change& change = journal_.back();
      *change.cell = change.before;
      journalled_->write(change.address, 8, change.word);
    }
    leave_pages(mark.pages);
    stamp_ = mark.stamp;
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
    Cell* cells;  // In this schedule: the page's, or its summary.
    Page* page;
    std::uint16_t mask;  // For an index in `cells`.
    bool is_entered;
  };

  // A replay file may list any number at all.
  void mark(Address address, bool known) {
    if (address >= limits::address_space || address != cell_of(address)) return;
    if (Page* cells = table_[address / page::size].page) (*cells)[address % page::size / 8].known = known;
  }

  [[gnu::noinline]] Cell& note_change(Cell& cell, Address address) {
    if (!is_used(cell)) std::memcpy(&cell, &unused_cells[cell.known ? 1 : 0], sizeof cell);
    journal_.push_back({&cell, cell_of(address), journalled_->read(cell_of(address), 8), cell});
    cell.stamp = stamp_;
    return cell;
  }

  void leave_pages(std::size_t kept) {
    for (; entered_.size() > kept; entered_.pop_back()) table_[entered_.back() / page::size].is_entered = false;
  }

  [[gnu::noinline]] void enter_page(Address start) {
    Entry& entry = table_[start / page::size];
    entry.is_entered = true;
    entered_.push_back(start);
    if (entered_.size() <= exact_pages_ || !known_in(start).empty()) {
      use_exact_page(start);
      return;
    }
    entry.cells = &summaries_.emplace_back();
    entry.cells->stamp = stamp_;
    entry.cells->summary = true;
    entry.mask = 0;
  }

  Page& use_exact_page(Address start) {
    Entry& entry = table_[start / page::size];
    if (!entry.page) {
      entry.page = &pages_.emplace_back();
      for (const Address address : known_in(start)) mark(address, true);
    }
    entry.cells = entry.page->data();
    entry.mask = page::size / 8 - 1;
    return *entry.page;
  }

  std::span<const Address> known_in(Address start) const {
    return {std::ranges::lower_bound(known_, start), std::ranges::lower_bound(known_, start + page::size)};
  }

  static constexpr Cell unused_cells[2] = {{}, {.known = true, .contended = true}};

  SparseArray<Entry> table_{limits::address_space / page::size};
  std::size_t exact_pages_;
  std::deque<Page> pages_;
  std::deque<Cell> summaries_;
  std::vector<Address> entered_;  // The pages that this schedule has used.
  std::vector<Address> known_;
  const AddressSpace* journalled_ = nullptr;
  std::vector<Change> journal_;
  std::uint32_t stamp_ = 1;
  std::uint32_t first_stamp_ = 1;  // Of this schedule.
  std::uint32_t last_stamp_ = 1;
};

}  // namespace fastlock::explorer
