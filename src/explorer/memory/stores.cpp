// The memory model's stores and atomic updates, from the store buffer to the History.
#include <bitset>
#include <utility>

#include "explorer/memory/memory_model.hpp"

namespace fastlock::explorer {

inline Cell& MemoryModel::visit_to_write(const Access& access, bool may_stay_private) {
  const Thread& thread = threads_[access.thread];
  Cell* found = &cells_.at(access.address);
  if (found->summary && !(may_stay_private && stays_private(*found, access) && handed_over(*found, thread)))
    found = &cells_.split(access.address);
  Cell& cell = *found;
  cell.discarded = false;
  if (!cell.contended && !handed_over(cell, thread)) learn(cell, access.address);
  if (cell.newest == 0 && !(may_stay_private && stays_private(cell, access))) track(cell, access.address);
  return cell;
}

bool MemoryModel::store(const Access& access, std::uint64_t value) {
  Thread& thread = threads_[access.thread];
  Cell& cell = visit_to_write(access, true);
  if (cell.newest == 0) {
    write_private(thread, cell, access);
    return false;
  }
  // Nothing may commit between the load and the store of a locked instruction.
  const Position missed = access.order.locked ? 0 : commit_or_miss_stores(access, cell, false, !access.order.kernel);
  enqueue(access, cell, value, missed, access.order.locked).continues = access.continues && rules_.total_store_order;
  if (access.order.unlocks && !sequential_) return cell.contended;
  if (sequential_ || access.order.locked || access.order.kernel ||
      (!rules_.total_store_order && cell.contended && choices_.choose(ChoiceKind::commit, thread.id) != 0)) {
    commit(thread, thread.buffer.size() - 1);
  }
  return cell.contended;
}

bool MemoryModel::swap_as_store(const Access& access, std::uint64_t value) {
  Thread& thread = threads_[access.thread];
  if (thread.loads_wait) complete_fences(thread);
  Cell& cell = visit_to_write(access, false);
  BufferedStore& store = enqueue(access, cell, value, commit_or_miss_stores(access, cell, false, true), false);
  store.atomic = store.also_loads = true;
  if (sequential_) drain(thread);
  return cell.contended;
}

bool MemoryModel::claim_reservation(const Access& access) {
  Reservation& reservation = threads_[access.thread].reservations.at(access.continues);
  if (std::exchange(reservation.size, 0) != access.size || reservation.address != access.address) return false;
  // These can commit another thread's store, which must not come between the check below and the write.
  perform_late_loads(threads_[access.thread], access.order.release ? nullptr : &access);
  Cell& cell = cells_.at(access.address);
  const Position missed = commit_or_miss_stores(access, cell, true, true);
  const bool lost = history_.written_by_another_since(cell.newest, access.thread, access.mask(), reservation.store);
  const bool may_fail = cell.contended || revision_.fails_any_store;
  const bool fails = lost || (may_fail && choices_.choose(ChoiceKind::fail_store, access.thread) != 0);
  if (log_ && may_fail && (fails || missed != 0)) {
    const char* how = lost ? "store-exclusive to {} fails" : "store-exclusive to {} fails spuriously";
    log_->add({.thread = access.thread,
               .address = access.address,
               .size = access.size,
               .missed = missed,
               .text = fails ? how : "store-exclusive to {} goes ahead"});
  }
  return !fails;
}

Position MemoryModel::finish_update(const Access& access, std::uint64_t value) {
  const bool at_once = rules_.update_is_one_event || (access.order.acquire && access.order.release);
  const Position at = write_update(access, value, at_once);
  if (!rules_.update_is_one_event) return 0;
  threads_[access.thread].last_load = at;
  return at;
}

Position MemoryModel::finish_exclusive(const Access& access, std::uint64_t value, std::uint8_t status_register) {
  Thread& thread = threads_[access.thread];
  if (access.order.after_releases) commit_if(thread, [](const BufferedStore& store) { return store.release; });
  const Position at = write_update(access, value, access.order.acquire);
  if (!rules_.update_is_one_event) return 0;
  if (at == 0) {  // On RISC-V the status depends on the store, so using it commits the store.
    thread.buffer.back().status_register = status_register;
    thread.registers.pending |= only(status_register);
  }
  return at;
}

// Nothing is left that could commit another thread's store between the accesses to the two halves.
void MemoryModel::prepare_pair(const Pair& halves) {
  Thread& thread = threads_[halves[0].thread];
  perform_late_loads(thread);
  for (const Access& half : halves) commit_or_miss_stores(half, visit_to_read(half, false), true, false);
}

// The halves commit at once, at one position.
void MemoryModel::finish_pair(const Pair& halves, std::array<std::uint64_t, 2> values) {
  Thread& thread = threads_[halves[0].thread];
  while (thread.buffer.size() + halves.size() > revision_.buffered_stores) commit(thread, 0);
  for (const Access& half : halves) {
    BufferedStore& entry = enqueue(half, visit_to_write(half, false), values.at(half.continues), 0, true);
    entry.exclusive = true;
    entry.continues = half.continues;
    entry.view = std::max({entry.view, thread.last_load, thread.last_store});
  }
  const std::array<BufferedStore, 2> both{thread.buffer.end()[-2], thread.buffer.back()};
  commit_if(thread, [&](const BufferedStore& store) {
    return store.serial < both[0].serial && (precedes(store, both[0]) || precedes(store, both[1]));
  });
  for (const BufferedStore& half : both) publish(thread, half);
  thread.buffer.resize(thread.buffer.size() - both.size());
  if (halves[0].order.acquire && halves[0].order.release) thread.floor = std::max(thread.floor, thread.last_store);
}

// Returns the store's position, or 0 if it stays in the buffer.
Position MemoryModel::write_update(const Access& access, std::uint64_t value, bool at_once) {
  Thread& thread = threads_[access.thread];
  Cell& cell = visit_to_write(access, false);
  BufferedStore& entry = enqueue(access, cell, value, 0, true);
  entry.exclusive = true;
  entry.view = std::max({entry.view, thread.last_load, thread.last_store});  // It depends on its own read.
  // Another thread may have to commit this store at any time, so nothing that must precede it can be left waiting.
  const BufferedStore update = thread.buffer.back();
  commit_if(thread,
            [&](const BufferedStore& store) { return store.serial != update.serial && precedes(store, update); });
  if (!at_once && !sequential_) return 0;
  commit(thread, thread.buffer.size() - 1);
  if (at_once && access.order.acquire) thread.floor = thread.last_store;
  return thread.last_store;
}

// A long buffer is slow to search, so a loop that keeps storing to one cell does not get to fill it.
void MemoryModel::make_room(Thread& thread, const Cell& cell) {
  std::vector<BufferedStore>& buffer = thread.buffer;
  if (buffer.size() == revision_.buffered_stores) {
    note_cap(Cap::store_buffer);
    const std::size_t oldest = buffer.size() / limits::stores_to_cell;
    const Position last = buffer[oldest - 1].serial;
    commit_if(thread, [last](const BufferedStore& store) { return store.serial <= last; });
  } else if (cell.buffered >= limits::stores_to_cell &&
             std::cmp_greater_equal(std::ranges::count(buffer, &cell, &BufferedStore::cell), limits::stores_to_cell)) {
    note_cap(Cap::store_buffer);
    commit(thread, static_cast<std::size_t>(std::ranges::find(buffer, &cell, &BufferedStore::cell) - buffer.begin()));
  }
}

MemoryModel::BufferedStore& MemoryModel::enqueue(const Access& access, Cell& cell, std::uint64_t value, Position missed,
                                                 bool atomic) {
  Thread& thread = threads_[access.thread];
  perform_late_loads(thread, access.order.release ? nullptr : &access);
  if (thread.buffer.size() >= limits::stores_to_cell) make_room(thread, cell);
  cell.write = {++now_, thread.id, thread.fences};
  ++cell.buffered;
  if (log_ && cell.contended && !access.order.unlocks) {
    log_->add({.kind = atomic ? Event::Kind::update : Event::Kind::store,
               .thread = thread.id,
               .address = access.address,
               .size = access.size,
               .value = value,
               .order = access.order,
               .serial = now_,
               .missed = missed});
  }
  thread.buffer.push_back({.cell = &cell,
                           .address = access.address,
                           .value = value << access.shift(),
                           .mask = access.mask(),
                           .serial = now_,
                           .view = access.view,
                           .epoch = thread.epoch,
                           .release = access.order.release,
                           .atomic = atomic});
  return thread.buffer.back();
}

// Commits other threads' buffered stores to these bytes, or chooses not to. Returns the serial of one that stays, or 0.
Position MemoryModel::commit_or_miss_stores(const Access& access, Cell& cell, bool for_update, bool may_miss,
                                            bool again) {
  Position missed = 0;
  const auto overlaps = [&cell, mask = access.mask()](const BufferedStore& store) {
    return store.overlaps(cell, mask);
  };
  for (Thread& other : threads()) {
    if (cell.buffered == 0) break;
    if (other.id == access.thread) continue;
    if (for_update) commit_if(other, [&](const BufferedStore& store) { return store.exclusive && overlaps(store); });
    const auto count = [&] { return static_cast<std::uint32_t>(std::ranges::count_if(other.buffer, overlaps)); };
    if (count() == 0) continue;
    const ChoiceKind kind = access.order.futex ? ChoiceKind::futex_miss : ChoiceKind::miss;
    const std::uint32_t left = may_miss ? choices_.choose(kind, access.thread, count() + 1, again) : 0;
    const auto oldest = [&] { return std::ranges::find_if(other.buffer, overlaps); };
    while (count() > left) commit(other, static_cast<std::size_t>(oldest() - other.buffer.begin()));
    if (count() != 0) missed = oldest()->serial;
  }
  return missed;
}

bool MemoryModel::precedes(const BufferedStore& earlier, const BufferedStore& later) const {
  return rules_.total_store_order || later.release || earlier.epoch < later.epoch ||
         earlier.overlaps(*later.cell, later.mask);
}

void MemoryModel::commit(Thread& thread, std::size_t index) {
  std::vector<BufferedStore>& buffer = thread.buffer;
  while (index + 1 < buffer.size() && buffer[index + 1].continues) ++index;
  if (index == 0) {
    publish(thread, buffer[0]);
    buffer.erase(buffer.begin());
    return;
  }
  std::bitset<revisions.back().buffered_stores> needed;
  needed[index] = true;
  for (std::size_t later = index; later > 0; --later) {
    if (!needed[later]) continue;
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (precedes(buffer[earlier], buffer[later])) needed[earlier] = true;
    }
    if (needed.count() == index + 1) break;
  }
  for (std::size_t i = 0; i <= index; ++i) {
    if (needed[i]) publish(thread, buffer[i]);
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < buffer.size(); ++i) {
    if (!needed[i]) buffer[kept++] = buffer[i];
  }
  buffer.resize(kept);
}

void MemoryModel::drain(Thread& thread) {
  for (const BufferedStore& store : thread.buffer) publish(thread, store);
  thread.buffer.clear();
}

void MemoryModel::publish(Thread& thread, const BufferedStore& store) {
  Cell& cell = cells_.at(store.address);
  if (--cell.buffered != 0 && !store.exclusive) {
    for (Thread& other : threads()) {
      if (other.id == thread.id) continue;
      commit_if(other,
                [&](const BufferedStore& update) { return update.exclusive && update.overlaps(cell, store.mask); });
    }
  }
  History::Store committed{.value = store.value,
                           .mask = store.mask,
                           .serial = store.serial,
                           .view = store.view,
                           .thread = thread.id,
                           .atomic = store.atomic,
                           .previous = cell.newest};
  const History::Store& previous = history_[cell.newest];
  const bool second_half = store.continues && !rules_.total_store_order && thread.last_store == now_;
  if (cell.contended && !second_half) ++now_;
  const Position at = cell.contended ? now_ : unseen_position(thread, cell, {previous.at, previous.thread});
  committed.at = at;
  cell.newest = cell.contended ? history_.add(committed) : history_.replace(committed);
  thread.last_store = at;
  if (store.release) thread.last_release = at;
  if (!store.release && cell.contended) thread.overtaker = std::max(thread.overtaker, store.serial);
  if (store.also_loads) thread.last_load = at;
  if (store.before_loads) thread.floor = at;
  thread.registers.raise(only(store.status_register), at);
  thread.registers.pending &= ~only(store.status_register);
  if (log_ && cell.contended) log_->add({.kind = Event::Kind::commit, .thread = thread.id, .serial = store.serial});
}

}  // namespace fastlock::explorer
