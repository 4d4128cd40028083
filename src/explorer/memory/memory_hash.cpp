// A hash of all that memory can still show to any thread.
#include "explorer/memory/memory_hash.hpp"

namespace fastlock::explorer {
namespace {

std::uint64_t bit_of(ThreadId thread) { return thread == nobody ? 0 : std::uint64_t{1} << (thread % 64); }

}  // namespace

void MemoryHash::return_to(const Mark& mark) {
  mark_ = mark;
  private_stores_.resize(mark.private_stores);
}

MemoryHash::Facts& MemoryHash::facts_of(Address address) {
  std::uint32_t& number = page_numbers_[address / page::size];
  if (number == 0) {
    facts_.push_back(std::make_unique<std::array<Facts, page::size / 8>>());
    number = static_cast<std::uint32_t>(facts_.size());
  }
  return (*facts_[number - 1])[address % page::size / 8];
}

void MemoryHash::discard(Address address) {
  const Cell* cell = model_.cells_.if_used(address);
  if (cell && !cell->contended && !cell->discarded && cell->buffered == 0 && !facts_of(address).outlives_frame)
    model_.cells_.at(address).discarded = true;
}

void MemoryHash::discard_stack(Address bottom, Address old_top, Address top) {
  const std::vector<Cells::Change>& changes = model_.cells_.journal();
  for (std::size_t i = mark_.changes; i < changes.size(); ++i) {
    if (changes[i].address >= bottom && changes[i].address + 8 <= top) discard(changes[i].address);
  }
  for (Address address = cell_of(old_top); address + 8 <= top; address += 8) discard(address);
}

void MemoryHash::learn_from(const Cells::Change& change, Facts& facts) {
  const Cell& cell = *change.cell;
  if (change.before.stamp == 0) facts.first_value = change.word;
  if (cell.contended && !std::exchange(facts.is_listed, true)) {
    contended_.push_back({&cell, change.address, &facts});
    facts.users = 0;
  }
  const Facts before = facts;
  facts.users |= bit_of(cell.reads[0].thread);
  if (cell.contended) {
    has_learnt_ = has_learnt_ || facts.users != before.users;
    return;
  }
  facts.users |= bit_of(cell.write.thread);
  facts.is_written = facts.is_written || cell.write.thread != nobody;
  has_learnt_ = has_learnt_ || facts.has_rivals() != before.has_rivals();
}

// A use is handed over to the threads that its own thread starts later.
std::uint64_t MemoryHash::hash_of_use(Cell::Use use) const {
  if (use.thread == nobody) return 0;
  std::uint64_t earlier_children = 0;
  for (const Thread& thread : model_.threads())
    earlier_children += thread.parent == use.thread && thread.born <= use.at ? 1U : 0U;
  return mix(hash_of(use.thread, earlier_children));
}

std::uint64_t MemoryHash::hash_of_cell(const Cell& cell, Address address, std::uint64_t word,
                                       const Facts& facts) const {
  if (cell.stamp == 0 || cell.discarded) return 0;
  const std::uint64_t value = cell.newest != 0 ? model_.history_[cell.newest].value : word;
  const std::uint64_t hash = facts.hash_of_value(address, value);
  if (cell.contended || !facts.has_rivals()) return hash;
  const std::uint64_t writer = hash_of_use(cell.write);
  std::uint64_t readers = 0;
  for (const Cell::Use use : cell.reads) {
    if (const std::uint64_t reader = hash_of_use(use); reader != writer) readers += reader;
  }
  return writer == 0 && readers == 0 ? hash : hash + hash_of(address, writer, readers, cell.crowded);
}

void MemoryHash::update() {
  for (const Address address : std::exchange(model_.revived_, {}))
    has_learnt_ = !std::exchange(facts_of(address).outlives_frame, true) || has_learnt_;
  const std::vector<Cells::Change>& changes = model_.cells_.journal();
  uses_.clear();
  for (const Cells::Change& change : std::span(changes).subspan(mark_.changes)) {
    const Cell& cell = *change.cell;
    const bool commits =
        cell.contended && cell.newest != change.before.newest && model_.history_[cell.newest].previous != 0;
    uses_.push_back({change.address, cell.contended, commits || cell.write.at != change.before.write.at, commits});
    Facts& facts = facts_of(change.address);
    learn_from(change, facts);
    mark_.sum += hash_of_cell(cell, change.address, model_.space_.read(change.address, 8), facts) -
                 hash_of_cell(change.before, change.address, change.word, facts);
    const bool is_new = cell.write.at != change.before.write.at || cell.newest != change.before.newest;
    if (is_new && !cell.contended && !cell.discarded && (cell.view != 0 || cell.newest != 0))
      private_stores_.push_back({&cell, change.address, cell.write, cell.newest, model_.now_});
  }
  mark_.changes = changes.size();
  mark_.private_stores = private_stores_.size();
  model_.cells_.turn_page();
}

bool MemoryHash::order_is_settled() const {
  for (const Thread& thread : model_.threads()) {
    if (!thread.late.empty()) return false;
    for (const MemoryModel::BufferedStore& store : thread.buffer) {
      const auto is_rival = [&](const Thread& other) {
        return other.id > thread.id && holds(other, *store.cell, store.mask);
      };
      if (store.cell->buffered > 1 && std::ranges::any_of(model_.threads(), is_rival)) return false;
    }
  }
  return true;
}

bool MemoryHash::holds(const Thread& thread, const Cell& cell, std::uint64_t mask) {
  return std::ranges::any_of(thread.buffer, [&](const auto& store) { return store.overlaps(cell, mask); });
}

// What committing every store would add to the sum, if the order is settled.
std::uint64_t MemoryHash::hash_of_draining() {
  std::uint64_t change = 0;
  drained_.clear();
  for (const Thread& thread : model_.threads()) {
    for (const MemoryModel::BufferedStore& store : thread.buffer) {
      const Address address = cell_of(store.address);
      std::uint64_t before = model_.history_[store.cell->newest].value;
      const auto earlier =
          store.cell->buffered == 1 ? drained_.end() : std::ranges::find(drained_, store.cell, &Drained::first);
      if (earlier != drained_.end()) before = earlier->second;
      const std::uint64_t after = (before & ~store.mask) | (store.value & store.mask);
      if (earlier != drained_.end()) {
        earlier->second = after;
      } else if (store.cell->buffered > 1) {
        drained_.emplace_back(store.cell, after);
      }
      const Facts& facts = facts_of(address);
      change += facts.hash_of_value(address, after) - facts.hash_of_value(address, before);
    }
  }
  return change;
}

std::uint64_t MemoryHash::hash_of_reservations(const Thread& thread, bool drained) const {
  std::uint64_t hash = 0;
  for (const MemoryModel::Reservation& held : thread.reservations) {
    if (held.size == 0) continue;
    const Cell& cell = *model_.cells_.tracked(held.address);
    const std::uint64_t mask = Access{thread.id, held.address, held.size}.mask();
    const auto will_break_it = [&](const Thread& other) { return other.id != thread.id && holds(other, cell, mask); };
    if (!model_.history_.written_by_another_since(cell.newest, thread.id, mask, held.store) &&
        !(drained && std::ranges::any_of(model_.threads(), will_break_it)))
      hash += hash_of(thread.id, held.address, held.size);
  }
  return hash;
}

std::uint64_t MemoryHash::hash_of_waiting_accesses(const Thread& thread) const {
  std::uint64_t hash = 0;
  for (const MemoryModel::BufferedStore& store : thread.buffer) {
    const unsigned flags = bits_of(store.release, store.atomic, store.exclusive, store.also_loads, store.before_loads,
                                   store.continues, store.serial < thread.overtaker);
    const auto next = &store == &thread.buffer.back() ? thread.epoch : (&store)[1].epoch;
    hash = hash_of(hash, store.address, store.value, store.mask, rank(store.view), store.status_register, flags,
                   next != store.epoch);
  }
  for (const MemoryModel::LateLoad& load : thread.late) {
    const auto earlier_stores =
        std::ranges::count_if(thread.buffer, [&](const auto& store) { return store.serial < load.serial; });
    hash = load.done ? hash_of(hash, load.destination.slot, load.value, rank(load.view))
                     : hash_of(hash, load.destination.slot, load.destination.signed_to, load.access.address,
                               load.access.size, rank(load.access.view), earlier_stores,
                               bits_of(load.before_loads, load.serial < thread.overtaker));
  }
  return hash;
}

// Calls `visit(store, seen, is_oldest)` for the stores that the thread may still read, newest first. `seen` has the
// bits that it can no longer read from before that store. A store that changed nothing adds no outcome, so it is left
// out.
template <typename Visit>
void MemoryHash::for_each_readable(const Contended& shared, const Thread& thread, Visit visit) const {
  const History& history = model_.history_;
  std::uint64_t written = 0;
  if (shared.facts->users & bit_of(thread.id)) {
    for (History::Index index = shared.cell->newest; history[index].at > thread.floor && history[index].previous != 0;
         index = history[index].previous)
      written |= history[index].mask;
  }
  std::uint64_t seen = 0;
  for (History::Index index = shared.cell->newest;; index = history[index].previous) {
    const History::Store& store = history[index];
    seen |= history.seen_by(store, thread.id) | (store.thread == thread.id ? store.mask : 0);
    const bool is_oldest = store.at <= thread.floor || store.previous == 0 || (written & ~seen) == 0;
    if (is_oldest || index == shared.cell->newest || store.value != history[store.previous].value)
      visit(store, seen, is_oldest);
    if (is_oldest) return;
  }
}

void MemoryHash::find_recent(std::uint64_t awake) {
  Position floor = model_.now_;
  for (const Thread& thread : model_.threads())
    floor = (awake & bit_of(thread.id)) ? std::min(floor, thread.floor) : floor;
  recent_.clear();
  for (const Contended& shared : contended_) {
    if (!model_.cells_.is_used(*shared.cell)) continue;
    if (const Position at = model_.history_[shared.cell->newest].at; at > floor) recent_.emplace_back(at, &shared);
  }
}

void MemoryHash::find_cuts(const Thread& thread) {
  for (const auto& [at, shared] : recent_) {
    if (at <= thread.floor || !(shared->facts->users & bit_of(thread.id))) continue;
    for_each_readable(*shared, thread, [this](const History::Store& store, std::uint64_t, bool is_oldest) {
      if (!is_oldest) cuts_.push_back(store.at);
    });
  }
  std::ranges::sort(cuts_);
}

std::uint64_t MemoryHash::rank(Position position) const {
  return static_cast<std::uint64_t>(std::ranges::upper_bound(cuts_, position) - cuts_.begin());
}

std::uint64_t MemoryHash::hash_of_private_views(const Thread& thread) const {
  std::uint64_t sum = 0;
  for (auto each = private_stores_.rbegin(); each != private_stores_.rend() && each->noticed >= cuts_[0]; ++each) {
    const Cell& cell = *each->cell;
    if (each->write.thread != thread.id || cell.write.at != each->write.at || cell.newest != each->newest ||
        cell.discarded)
      continue;
    const History::Store& store = model_.history_[cell.newest];
    const Position committed = store.atomic ? store.at : store.view;
    if (const std::uint64_t view = rank(cell.newest == 0 ? cell.view : committed)) sum += hash_of(each->address, view);
  }
  return sum;
}

// The old values that the thread can read, and whatever decides which of them a later load may take.
std::uint64_t MemoryHash::hash_of_past(const Thread& thread) const {
  const auto rank_as_source = [&](const History::Store& store) {
    const bool may_forward = store.thread == thread.id && !store.atomic;
    return rank(store.at) + (may_forward ? rank(store.view) << 16 | std::uint64_t{1} << 32 : 0);
  };
  std::uint64_t sum = hash_of(rank(thread.last_load), rank(thread.last_store), rank(thread.last_release));
  for (const auto& [at, cell] : recent_) {
    if (at < cuts_[0]) continue;
    const Contended& shared = *cell;
    std::uint64_t hash = 0;
    for_each_readable(shared, thread, [&](const History::Store& store, std::uint64_t seen, bool is_oldest) {
      if (!is_oldest) hash = hash_of(hash, store.mask, seen);
      if (hash != 0 || rank(store.at) != 0)
        hash = hash_of(hash, shared.address, store.value, rank(store.at) == 0 ? 0 : rank_as_source(store));
    });
    sum += hash;
  }
  sum += hash_of_private_views(thread);
  for (unsigned slot = 0; slot < slot_count; ++slot) {
    if (const std::uint64_t view = rank(thread.registers.of(only(slot)))) sum += hash_of(slot, view, 0);
  }
  return sum;
}

std::uint64_t MemoryHash::hash(std::uint64_t awake, bool may_reorder, const HashOfWork& hash_of_work) {
  const bool drained = !may_reorder && order_is_settled();
  std::uint64_t sum = mark_.sum;
  const bool has_past = may_reorder && !model_.rules_.total_store_order;
  if (has_past) find_recent(awake);
  for (const Thread& thread : model_.threads()) {
    if (thread.exited) continue;
    cuts_.clear();
    if (has_past && (awake & bit_of(thread.id))) find_cuts(thread);
    sum += hash_of_reservations(thread, drained);
    sum += hash_of(thread.id, drained ? 0 : hash_of_waiting_accesses(thread), cuts_.empty() ? 0 : hash_of_past(thread),
                   hash_of_work(thread.id));
  }
  if (drained) sum += hash_of_draining();
  return hash_of(sum, may_reorder);
}

}  // namespace fastlock::explorer
