// Decides what each load reads, under x86-TSO, Armv8 or RVWMO. docs/explorer-model.md states the rules.
//
// Every access has a position in one global order. A store takes its position when it leaves its thread's buffer. A
// load may take one in the past (stale), or wait until its register is needed (late). Where the rules are in doubt
// they order more, which can hide an outcome but cannot invent one.
#pragma once

#include <optional>
#include <utility>

#include "explorer/core/choices.hpp"
#include "explorer/core/event_log.hpp"
#include "explorer/core/revisions.hpp"
#include "explorer/memory/cells.hpp"
#include "explorer/memory/history.hpp"
#include "explorer/memory/register_views.hpp"

namespace fastlock::explorer {

// One access, or the part of one that lies in a single cell.
struct Access {
  ThreadId thread = 0;
  Address address = 0;
  unsigned size = 0;
  Order order{};
  Position view = 0;       // Of the instruction's inputs.
  bool continues = false;  // The same instruction has just made another access of this direction.

  unsigned shift() const { return address % 8 * 8; }
  std::uint64_t mask() const { return low_bytes(size) << shift(); }
};

struct Loaded {
  std::uint64_t value = 0;
  Position view = 0;  // What the result depends on; 0 if that can no longer matter.
  bool contended = false;
};

struct RegisterValue {
  unsigned slot;
  std::uint64_t value;
};

// The sizes at which the model stops reordering. A search that meets one has not seen every outcome.
enum class Cap : std::uint8_t { store_buffer, late_loads, history, deferred_instructions };

class MemoryModel {
 public:
  MemoryModel(MemoryRules rules, AddressSpace& space, Choices& choices, const Revision& revision = revisions.back())
      : rules_(rules), revision_(revision), space_(space), choices_(choices), cells_(revision.summarises_pages) {}

  // Starts a schedule, with thread 0 alone. The caller rolls the address space back.
  void start(EventLog* log);
  void add_thread(ThreadId parent);
  void end_thread(ThreadId id, Address exit_word = 0);  // A thread that sees that word cleared has joined it.

  // The cells that earlier schedules found contended, and those that this one adds.
  void set_contended(std::span<const Address> cells) { cells_.set_known(cells); }
  const std::vector<Address>& learnt() const { return learnt_; }
  const std::vector<Address>& unfenced() const { return unfenced_; }  // Only later schedules take these as contended.

  Loaded load(const Access& access);
  bool store(const Access& access,
             std::uint64_t value);  // Whether the cell is contended. The caller writes guest memory.
  void fence(ThreadId id, Fence fence);

  // Short cuts for load() and store(), when the cell is private and stays so. Otherwise they change nothing. A load
  // gives its view, and its value is in guest memory already.
  std::optional<Position> load_if_private(const Access& access);
  bool store_if_private(const Access& access);

  // Whether the load is put off until settle() is asked for its register. Without a register it waits for
  // take_late_load(), and its serial is now().
  bool delay_load(const Access& access, Destination destination);
  Position detach_late_load(ThreadId id, unsigned slot);  // From its register, which stays pending. Gives its serial.
  Loaded take_late_load(ThreadId id, Position serial);
  bool has_late_loads(ThreadId id) const;  // That have yet to be made.
  RegisterSet awaiting_loads(ThreadId id) const;
  bool may_wait_on(ThreadId id) { return !sequential_ && choices_.choose(ChoiceKind::late, id) != 0; }
  std::uint64_t load_barriers() const { return load_barriers_; }  // It grows at whatever no late load can pass.
  // Makes every store that waits for a late load. The executor holds those.
  std::function<void()> make_held_stores = [] {};

  void note_cap(Cap cap) { cap_ = cap; }
  std::optional<Cap> take_cap() { return std::exchange(cap_, std::nullopt); }  // The latest that has been met.

  // An update is one of the first three calls and then, if it writes, finish_update(), which returns a view.
  Loaded load_for_update(const Access& access, std::optional<std::uint64_t> expected = std::nullopt);
  Loaded load_exclusive(const Access& access);
  bool claim_reservation(const Access& access);  // Whether the store-exclusive succeeds.
  Position finish_update(const Access& access, std::uint64_t value);
  Position finish_exclusive(const Access& access, std::uint64_t value, std::uint8_t status_register);
  bool swap_as_store(const Access& access, std::uint64_t value);
  std::uint64_t reserved_value(ThreadId id) const { return threads_[id].reservations[0].value; }
  void clear_reservation(ThreadId id) { threads_[id].reservations = {}; }

  // An update of two cells calls prepare_pair(), makes the calls above that read for each half, and then finish_pair().
  using Pair = std::array<Access, 2>;
  void prepare_pair(const Pair& halves);
  void finish_pair(const Pair& halves, std::array<std::uint64_t, 2> values);

  // Completes what `registers` wait for. Call it until it has no more values to give.
  std::optional<RegisterValue> settle(ThreadId id, RegisterSet registers);
  RegisterViews& views(ThreadId id) { return threads_[id].registers; }
  Position view_of_all_loads(ThreadId id);

  // Orders everything that a thread has done before everything that it will do, and shows it the present.
  void synchronize(ThreadId id);
  void synchronize_all();
  void complete_accesses_to(Address begin, Address end);          // Those of every thread.
  std::uint64_t fences_of_all() const { return fences_of_all_; }  // It grows at each call of those two.

  // Whether the thread's floor has just risen to the present. Other threads need a turn then, or its next load could
  // never be stale.
  bool caught_up(ThreadId id) {
    Thread& thread = threads_[id];
    return !rules_.total_store_order && thread.floor == now_ && std::exchange(thread.caught_up_at, now_) != now_;
  }

  // While this is set, no store is buffered and no load is stale or late.
  void set_sequential(bool on);

  // Commits every store to a page, and makes guest memory hold the newest values.
  void bring_up_to_date(Address page);

  // For an access by a signal's handler, which began at `since`. It contends with what its own thread did before.
  void visit_from_handler(const Access& access, bool writes, Position since);
  Position now() const { return now_; }
  bool has_floor_after(ThreadId id, Position at) const { return !rules_.total_store_order && threads_[id].floor > at; }

  // For a block that `freer` frees: an access to it by another thread that has yet to take effect.
  struct PendingAccess {
    ThreadId thread;
    Address address;
    Position serial;
    bool is_store;
  };
  std::optional<PendingAccess> outliving_access(ThreadId freer, Address begin, std::uint64_t size);

  std::uint64_t newest_value(Address address, unsigned size, ThreadId with_buffer_of = nobody);
  bool is_contended(Address address) { return cells_.at(address).contended; }

  // These two change nothing. The first is the newest value with the thread's own buffered stores laid over it.
  std::uint64_t value_seen_by(ThreadId id, Address address, unsigned size) const;
  struct LateRegister {
    unsigned slot;
    std::optional<std::uint64_t> value;  // Once the load has been made.
  };
  std::vector<LateRegister> late_registers(ThreadId id) const;

  // checkpoints.cpp. These need the journal, and a MemoryHash that has just been updated.
  struct Checkpoint;
  void save(Checkpoint& checkpoint) const;
  void restore(const Checkpoint& checkpoint);
  void keep_journal(bool on) { cells_.keep_journal(on ? &space_ : nullptr); }
  std::size_t journal_size() const { return cells_.journal().size(); }
  bool has_summaries() const { return cells_.has_summaries(); }

 private:
  friend class MemoryHash;

  struct BufferedStore {
    Cell* cell = nullptr;
    Address address = 0;
    std::uint64_t value = 0;  // In its place in the cell.
    std::uint64_t mask = 0;
    Position serial = 0;
    Position view = 0;
    std::uint32_t epoch = 0;  // How many store-store fences came before it.
    std::uint8_t status_register = no_register;
    bool release = false;
    bool atomic = false;        // Never forwarded.
    bool exclusive = false;     // It has read these bytes, so no other store to them may commit first.
    bool also_loads = false;    // Fences count it as a load too.
    bool before_loads = false;  // A fence keeps it before the thread's next load.
    bool continues = false;     // It commits with the entry before it.

    bool overlaps(const Cell& other, std::uint64_t bits) const { return cell == &other && (mask & bits) != 0; }
  };

  struct LateLoad {
    Access access;
    Destination destination;
    Position serial = 0;
    Site site;
    bool before_loads = false;
    bool done = false;
    std::uint64_t value = 0;
    Position view = 0;
  };

  struct Reservation {
    Address address = 0;
    unsigned size = 0;  // 0 if there is none.
    std::uint64_t value = 0;
    History::Index store = 0;
  };

  struct Thread {
    ThreadId id = 0;
    ThreadId parent = nobody;
    bool exited = false;
    bool loads_wait = false;  // Something has before_loads set.
    bool missed = false;      // An earlier part of the current load left a store in another buffer.
    Address exit_cell = 0;
    Position born = 0;
    Position floor = 0;  // No load takes an earlier position.
    Position caught_up_at = 0;
    Position last_load = 0;
    Position last_store = 0;
    Position last_release = 0;
    Position overtaker = 0;    // The highest serial of its committed stores that are contended and no release.
    Position fenced_at = 0;    // When it last ordered both its loads and its stores before its later stores.
    std::uint16_t fences = 0;  // How often it has, since neither such a fence nor a private load takes a position.
    std::uint32_t epoch = 0;
    std::vector<Position> handed;  // For each thread, how far a start or a join puts its uses before this one's.
    std::vector<BufferedStore> buffer;
    std::vector<LateLoad> late;
    std::array<Reservation, 2> reservations;  // The second is for the upper half of a pair.
    RegisterViews registers;
  };

  enum class ReadKind { plain, exclusive, update };
  struct Forwarded {
    std::uint64_t value = 0;  // In its place in the cell.
    std::uint64_t mask = 0;
    Position view = 0;
    Position serial = 0;
  };
  struct Reading {
    std::uint64_t value = 0;
    Position at = 0;
    History::Index store = 0;
    Position missed = 0;
    Position source = 0;  // The serial of the store that it read.
  };

  // Whether an earlier use is no sign of contention: it is the thread's own, or a start or a join orders it.
  static bool handed_over(Cell::Use use, const Thread& to) {
    return use.thread == to.id || use.at == 0 || (use.thread < to.handed.size() && use.at <= to.handed[use.thread]);
  }
  void join(Thread& thread, const Thread& ended) const;

  // Whether an access can go straight to guest memory.
  static bool stays_private(const Cell& cell, const Access& access) {
    return !access.order.is_ordered() && !cell.contended && (!cell.deferred || cell.write.thread == access.thread);
  }
  static bool handed_over(const Cell& cell, const Thread& to) {
    return handed_over(cell.write, to) && handed_over(cell.reads[0], to) && handed_over(cell.reads[1], to) &&
           !cell.crowded;
  }
  void note_read(Cell& cell, const Thread& thread) const {
    if (cell.reads[0].thread != thread.id) {
      if (!handed_over(cell.reads[1], thread) && revision_.hands_over_by_join && !cell.summary) cell.crowded = true;
      cell.reads[1] = cell.reads[0];
    }
    cell.reads[0] = {now_, thread.id, thread.fences};
  }
  Position read_private(Thread& thread, const Cell& cell, const Access& access) const;
  void write_private(Thread& thread, Cell& cell, const Access& access);

  void save(Cell& cell, Address address) {
    if (cell.saved) return;
    cell.saved = true;
    if (cell.summary) [[unlikely]] {
      space_.save_page(address);
    } else {
      space_.save_cell(address);
    }
  }
  void learn(Cell& cell, Address address);
  void track(Cell& cell, Address address);

  // frees.cpp
  void learn_unfenced_cells(ThreadId freer, Address begin, std::uint64_t size);

  // loads.cpp
  Cell& visit_to_read(const Access& access, bool may_stay_private);
  Reading read(const Access& access, Cell& cell, ReadKind kind, std::optional<std::uint64_t> expected = std::nullopt);
  Forwarded forward(const Access& access, const Cell& cell, ReadKind kind);
  Reading read_committed(const Access& access, std::uint64_t mask, Cell& cell, Position bound, ReadKind kind,
                         std::optional<std::uint64_t> expected);
  void choose_store(const Access& access, const Cell& cell, Position bound, std::uint64_t mask, Reading& reading,
                    bool may_be_stale, std::optional<std::uint64_t> expected);
  Position order_before_read(Thread& thread, const Access& access, ReadKind kind);
  Loaded finish_load(const Access& access, const Cell& cell, const Reading& reading, const LateLoad* late = nullptr);
  void complete_fences(Thread& thread);
  void perform(Thread& thread, LateLoad& load);
  void perform_late_loads(Thread& thread, const Access* overlapping = nullptr);

  // stores.cpp
  Cell& visit_to_write(const Access& access, bool may_stay_private);
  static Position unseen_position(const Thread& thread, const Cell& cell, Cell::Use last_write);
  void make_room(Thread& thread, const Cell& cell);
  BufferedStore& enqueue(const Access& access, Cell& cell, std::uint64_t value, Position missed, bool atomic);
  Position write_update(const Access& access, std::uint64_t value, bool at_once);
  Position commit_or_miss_stores(const Access& access, Cell& cell, bool for_update, bool may_miss, bool again = false);
  bool precedes(const BufferedStore& earlier, const BufferedStore& later) const;
  void commit(Thread& thread, std::size_t index);
  void publish(Thread& thread, const BufferedStore& store);
  void drain(Thread& thread);

  // Commits the thread's buffered stores that match, with those that must precede them.
  template <typename Match>
  void commit_if(Thread& thread, Match matches) {
    for (std::size_t index = 0; index < thread.buffer.size();) {
      if (matches(thread.buffer[index])) {
        commit(thread, index);
        index = 0;
      } else {
        ++index;
      }
    }
  }

  std::span<Thread> threads() { return {threads_.data(), thread_count_}; }
  std::span<const Thread> threads() const { return {threads_.data(), thread_count_}; }

  MemoryRules rules_;
  Revision revision_;
  AddressSpace& space_;
  Choices& choices_;
  EventLog* log_ = nullptr;
  Cells cells_;
  History history_;
  std::vector<Thread> threads_{1};  // Kept between schedules, for the room in their buffers.
  std::size_t thread_count_ = 0;
  std::vector<Address> learnt_;
  std::vector<Address> unfenced_;
  std::vector<Address> revived_;  // Discarded cells that have been read.
  Position now_ = 0;
  bool sequential_ = false;
  std::optional<Cap> cap_;
  std::uint64_t load_barriers_ = 0;
  std::uint64_t fences_of_all_ = 0;
};

struct MemoryModel::Checkpoint {
  Cells::Mark cells;
  History::Mark history;
  std::vector<Thread> threads;
  std::size_t learnt = 0;
  std::size_t unfenced = 0;
  Position now = 0;
  bool sequential = false;
};

// Most accesses are to private cells, so what they need is inline.

inline Position MemoryModel::read_private(Thread& thread, const Cell& cell, const Access& access) const {
  const Position at = std::max(access.view, cell.write.thread == thread.id ? cell.view : cell.write.at);
  thread.last_load = std::max(thread.last_load, at);
  return !rules_.total_store_order && at > thread.floor ? at : 0;
}

inline std::optional<Position> MemoryModel::load_if_private(const Access& access) {
  Thread& thread = threads_[access.thread];
  Cell& cell = cells_.at(access.address);
  if (thread.loads_wait || cell.newest != 0 || cell.discarded || !stays_private(cell, access) ||
      !handed_over(cell.write, thread))
    return std::nullopt;
  note_read(cell, thread);
  return read_private(thread, cell, access);
}

// No other thread sees when a store to an uncontended cell commits, so it counts as early as it can: just after the
// thread's own accesses, and other threads' uses of the cell. Otherwise any such store and a fence would end stale
// reads.
inline Position MemoryModel::unseen_position(const Thread& thread, const Cell& cell, Cell::Use last_write) {
  const auto by_another = [&](Cell::Use use) { return use.thread == thread.id ? 0 : use.at; };
  // NOLINTBEGIN(modernize-min-max-use-initializer-list): GCC makes a loop of a list, and this is on every store.
  const Position own = std::max(thread.floor, std::max(thread.last_store, thread.last_load));
  const Position read = std::max(by_another(cell.reads[0]), by_another(cell.reads[1]));
  return std::max(own, std::max(read, by_another(last_write)));
  // NOLINTEND(modernize-min-max-use-initializer-list)
}

inline void MemoryModel::write_private(Thread& thread, Cell& cell, const Access& access) {
  save(cell, access.address);
  thread.last_store = unseen_position(thread, cell, cell.write);
  const Position other_bytes = cell.write.thread == thread.id ? cell.view : cell.write.at;
  cell.view = access.size == 8 && !cell.summary ? access.view : std::max(access.view, other_bytes);
  cell.write = {++now_, thread.id, thread.fences};
  cell.discarded = false;
  cell.deferred = !thread.buffer.empty() && (rules_.total_store_order || thread.buffer.front().epoch < thread.epoch);
}

inline bool MemoryModel::store_if_private(const Access& access) {
  Thread& thread = threads_[access.thread];
  Cell& cell = cells_.at(access.address);
  if (cell.newest != 0 || !stays_private(cell, access) || !handed_over(cell, thread)) return false;
  write_private(thread, cell, access);
  return true;
}

}  // namespace fastlock::explorer
