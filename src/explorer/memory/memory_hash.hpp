// A hash of all that memory can still show to any thread. Two moments with the same hash have the same futures.
//
// The values of cells are summed as they change, from the Cells' journal. What the order of past accesses still means
// is worked out afresh each time, and leaves out the positions themselves, so that different paths can meet.
#pragma once

#include <memory>

#include "explorer/memory/memory_model.hpp"

namespace fastlock::explorer {

struct CellUse {
  Address cell = 0;
  bool is_contended = false;
  bool writes = false;
  bool commits = false;  // A store to it has left a buffer, and it is contended. That counts as writing too.
};

class MemoryHash {
 public:
  explicit MemoryHash(MemoryModel& model) : model_(model) {}

  // What it has summed so far in this schedule.
  struct Mark {
    std::uint64_t sum = 0;
    std::size_t changes = 0;
    std::size_t private_stores = 0;
  };
  const Mark& mark() const { return mark_; }
  void return_to(const Mark& mark);

  // A thread's stack has shrunk to `top`, from `old_top`, and may have grown as far as `bottom` in between.
  void discard_stack(Address bottom, Address old_top, Address top);
  // Takes in what has changed since the last call.
  void update();
  std::span<const CellUse> uses() const { return uses_; }  // Those that it took in last, in the order of first use.

  // `awake` has a bit for each thread that will not synchronize before its next load.
  // `hash_of_work` gives what else a thread holds, and may call rank().
  using HashOfWork = std::function<std::uint64_t(ThreadId)>;
  std::uint64_t hash(std::uint64_t awake, bool may_reorder, const HashOfWork& hash_of_work);
  std::uint64_t rank(Position position) const;  // All that a position means to that thread.

  // Whether, with no more reordering, every load will read the newest store that has been made.
  bool order_is_settled() const;

  // Hashes leave out what no schedule has yet shown to matter. If one has since the last call, they were too coarse.
  bool has_learnt() { return std::exchange(has_learnt_, false); }

 private:
  // Of one cell, over all schedules.
  struct Facts {
    std::uint64_t first_value = 0;
    std::uint64_t users = 0;  // A bit for each thread. For a contended cell, those whose loads could be stale.
    bool is_written = false;
    bool is_listed = false;
    bool outlives_frame = false;  // It has been read after it was discarded.

    // Then the cell might turn out to be contended, which depends on who used it last.
    bool has_rivals() const { return is_written && (users & (users - 1)) != 0; }
    std::uint64_t hash_of_value(Address address, std::uint64_t value) const {
      return value == first_value ? 0 : hash_of(address, value);
    }
  };
  struct Contended {
    const Cell* cell;
    Address address;
    const Facts* facts;
  };
  struct PrivateStore {
    const Cell* cell;
    Address address;
    Cell::Use write;
    History::Index newest;
    Position noticed;
  };
  using Thread = MemoryModel::Thread;
  using Drained = std::pair<const Cell*, std::uint64_t>;  // Its value after the stores so far.

  Facts& facts_of(Address address);
  void discard(Address address);
  void learn_from(const Cells::Change& change, Facts& facts);
  std::uint64_t hash_of_use(Cell::Use use) const;
  std::uint64_t hash_of_cell(const Cell& cell, Address address, std::uint64_t word, const Facts& facts) const;

  static bool holds(const Thread& thread, const Cell& cell, std::uint64_t mask);  // A store to those bits.
  std::uint64_t hash_of_draining();
  std::uint64_t hash_of_reservations(const Thread& thread, bool drained) const;
  std::uint64_t hash_of_waiting_accesses(const Thread& thread) const;
  template <typename Visit>
  void for_each_readable(const Contended& shared, const Thread& thread, Visit visit) const;
  void find_recent(std::uint64_t awake);
  void find_cuts(const Thread& thread);
  std::uint64_t hash_of_private_views(const Thread& thread) const;
  std::uint64_t hash_of_past(const Thread& thread) const;

  MemoryModel& model_;
  Mark mark_;
  SparseArray<std::uint32_t> page_numbers_{limits::address_space / page::size};  // In facts_, from 1.
  std::vector<std::unique_ptr<std::array<Facts, page::size / 8>>> facts_;
  std::vector<CellUse> uses_;
  std::vector<Contended> contended_;
  std::vector<std::pair<Position, const Contended*>> recent_;  // Those that some thread's floor has not passed.
  std::vector<PrivateStore> private_stores_;                   // Those that may carry a dependency.
  std::vector<Drained> drained_;
  std::vector<Position> cuts_;  // For one thread: each hides an old value from a load that follows it.
  bool has_learnt_ = false;
};

}  // namespace fastlock::explorer
