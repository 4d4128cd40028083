// The memory model's loads: forwarded, stale, late and exclusive.
#include "explorer/memory/memory_model.hpp"

namespace fastlock::explorer {
namespace {
constexpr unsigned usual_old_reads = 3;  // After these in a row, the thread is probably spinning.
}  // namespace

inline Cell& MemoryModel::visit_to_read(const Access& access, bool may_stay_private) {
  Thread& thread = threads_[access.thread];
  if (thread.loads_wait) complete_fences(thread);
  Cell* found = &cells_.at(access.address);
  if (found->summary && !(may_stay_private && stays_private(*found, access) && handed_over(found->write, thread)))
    found = &cells_.split(access.address);
  Cell& cell = *found;
  if (cell.discarded) {
    cell.discarded = false;
    revived_.push_back(access.address);
  }
  if (!cell.contended) {
    if (!handed_over(cell.write, thread)) learn(cell, access.address);
    note_read(cell, thread);
  }
  if (cell.newest == 0 && !(may_stay_private && stays_private(cell, access))) track(cell, access.address);
  return cell;
}

Loaded MemoryModel::load(const Access& access) {
  Cell& cell = visit_to_read(access, true);
  if (cell.newest != 0) return finish_load(access, cell, read(access, cell, ReadKind::plain));
  return {space_.read(access.address, access.size), read_private(threads_[access.thread], cell, access), false};
}

Loaded MemoryModel::load_for_update(const Access& access, std::optional<std::uint64_t> expected) {
  // A late load can commit another thread's store, which must not come between this read and its write.
  if (access.order.release) perform_late_loads(threads_[access.thread]);
  Cell& cell = visit_to_read(access, false);
  return finish_load(access, cell, read(access, cell, ReadKind::update, expected));
}

Loaded MemoryModel::load_exclusive(const Access& access) {
  Cell& cell = visit_to_read(access, false);
  const Reading reading = read(access, cell, ReadKind::exclusive);
  Thread& thread = threads_[access.thread];
  thread.reservations.at(access.continues) = {access.address, access.size, reading.value, reading.store};
  if (access.order.release) thread.last_release = std::max(thread.last_release, reading.at);
  return finish_load(access, cell, reading);
}

// Returns the earliest position that the load may take.
Position MemoryModel::order_before_read(Thread& thread, const Access& access, ReadKind kind) {
  Position bound = access.view;
  if (access.order.after_releases) {
    commit_if(thread, [](const BufferedStore& store) { return store.release; });
    bound = std::max(bound, thread.last_release);
  }
  if (access.order.release && kind == ReadKind::exclusive) {
    perform_late_loads(thread);
    drain(thread);
    bound = std::max({bound, thread.last_load, thread.last_store});
  }
  return std::max(bound, thread.floor);
}

MemoryModel::Reading MemoryModel::read(const Access& access, Cell& cell, ReadKind kind,
                                       std::optional<std::uint64_t> expected) {
  Thread& thread = threads_[access.thread];
  perform_late_loads(thread, &access);
  const Position bound = order_before_read(thread, access, kind);
  const std::uint64_t mask = access.mask();
  if (!access.continues) thread.missed = false;
  const Forwarded own = cell.buffered == 0 ? Forwarded{} : forward(access, cell, kind);
  Reading reading;
  if (own.mask != mask) reading = read_committed(access, mask & ~own.mask, cell, bound, kind, expected);
  if (own.mask != 0) reading.source = own.serial;
  reading.value |= own.value >> access.shift();
  reading.at = std::max({reading.at, bound, own.view});
  return reading;
}

// The bytes that the thread's own buffer supplies. If the load may not take them from there, they commit instead.
MemoryModel::Forwarded MemoryModel::forward(const Access& access, const Cell& cell, ReadKind kind) {
  Thread& thread = threads_[access.thread];
  const auto overlaps = [&](const BufferedStore& store) { return store.overlaps(cell, access.mask()); };
  Forwarded own;
  bool allowed = kind == ReadKind::plain;
  for (const BufferedStore& store : thread.buffer) {
    if (!overlaps(store)) continue;
    const std::uint64_t mask = store.mask & access.mask();
    const bool covers = mask == access.mask();
    if (covers) allowed = kind == ReadKind::plain;
    if (store.atomic && (rules_.update_is_one_event || access.order.acquire)) allowed = false;
    if (rules_.total_store_order && !covers) allowed = false;
    own = {(own.value & ~mask) | (store.value & mask), own.mask | mask,
           covers ? store.view : std::max(own.view, store.view), store.serial};
  }
  if (allowed) return own;
  commit_if(thread, overlaps);
  return {};
}

void MemoryModel::choose_store(const Access& access, const Cell& cell, Position bound, std::uint64_t mask,
                               Reading& reading, bool may_be_stale, std::optional<std::uint64_t> expected) {
  const History::Readable readable =
      history_.readable(cell.newest, access.thread, mask, bound, revision_.readable_stores);
  reading.store = readable.stores[0];
  if (may_be_stale) {
    if (readable.is_cut_short) note_cap(Cap::history);
    const std::uint32_t age =
        choices_.choose(ChoiceKind::stale, access.thread, readable.count, cell.old_reads == usual_old_reads);
    // A compare-and-swap is only a load if it fails, so only then can it be stale.
    if (age != 0 && (history_[readable.stores.at(age)].value & mask) >> access.shift() != expected) {
      reading.store = readable.stores.at(age);
      reading.missed = history_[readable.stores.at(age - 1)].serial;
    }
  }
  history_.mark_seen(reading.store, access.thread, mask);
}

MemoryModel::Reading MemoryModel::read_committed(const Access& access, std::uint64_t mask, Cell& cell, Position bound,
                                                 ReadKind kind, std::optional<std::uint64_t> expected) {
  Thread& thread = threads_[access.thread];
  const bool again = cell.old_reads == usual_old_reads;
  const bool weak = cell.contended && (!again || revision_.repeats_old_reads) && !sequential_;
  const bool may_be_old = weak && !access.order.kernel;
  Reading reading;
  // On x86 the parts of one load read together: once one has missed a store, the others commit nothing.
  if (!(rules_.total_store_order && thread.missed))
    reading.missed = commit_or_miss_stores(access, cell, kind == ReadKind::update,
                                           may_be_old || (weak && access.order.futex), again);
  thread.missed = thread.missed || reading.missed != 0;

  reading.store = cell.newest;
  if (!rules_.total_store_order) {
    const bool could_be_stale = cell.contended && !access.order.kernel && (kind != ReadKind::update || expected);
    if (could_be_stale) cell.reads[0] = {now_, thread.id, thread.fences};
    choose_store(access, cell, bound, mask, reading, could_be_stale && may_be_old, expected);
  }
  cell.old_reads = reading.missed == 0 ? 0 : static_cast<std::uint8_t>(cell.old_reads + (again ? 0 : 1));

  const History::Store& store = history_[reading.store];
  if (store.thread != nobody && threads_[store.thread].exit_cell == cell_of(access.address) &&
      reading.store == cell.newest)
    join(thread, threads_[store.thread]);
  const bool forwarded =
      kind == ReadKind::plain && store.thread == thread.id && !store.atomic && (mask & ~store.mask) == 0;
  reading.value = (store.value & mask) >> access.shift();
  reading.source = store.serial;
  reading.at = std::max(bound, forwarded ? store.view : store.at);
  return reading;
}

Loaded MemoryModel::finish_load(const Access& access, const Cell& cell, const Reading& reading, const LateLoad* late) {
  Thread& thread = threads_[access.thread];
  // Arm's load fence does not order an update that has no result.
  Position& last = access.order.no_result ? thread.last_store : thread.last_load;
  last = std::max(last, reading.at);
  if (access.order.acquire || (late && late->before_loads)) thread.floor = std::max(thread.floor, reading.at);
  if (log_ && cell.contended && (!access.order.kernel || reading.missed != 0)) {
    log_->add_at(late ? late->site : log_->site(thread.id), {.kind = Event::Kind::load,
                                                             .thread = thread.id,
                                                             .address = access.address,
                                                             .size = access.size,
                                                             .value = reading.value,
                                                             .order = access.order,
                                                             .serial = late ? late->serial : 0,
                                                             .missed = reading.missed,
                                                             .read_from = reading.source});
  }
  return {reading.value, reading.at > thread.floor && !rules_.total_store_order ? reading.at : 0, cell.contended};
}

bool MemoryModel::delay_load(const Access& access, Destination destination) {
  if (!cells_.at(access.address).contended || sequential_) return false;
  Thread& thread = threads_[access.thread];
  if (thread.late.size() == revision_.late_loads) {
    note_cap(Cap::late_loads);
    return false;
  }
  if (choices_.choose(ChoiceKind::late, thread.id) == 0) return false;
  visit_to_read(access, false);
  perform_late_loads(thread, &access);
  thread.late.push_back({access, destination, ++now_, log_ ? log_->site(thread.id) : Site{}});
  thread.registers.pending |= only(destination.slot);
  if (log_)
    log_->add({.kind = Event::Kind::delay,
               .thread = thread.id,
               .address = access.address,
               .size = access.size,
               .serial = now_});
  return true;
}

void MemoryModel::perform(Thread& thread, LateLoad& load) {
  if (load.done) return;
  load.done = true;
  Cell& cell = cells_.at(load.access.address);
  const Loaded loaded = finish_load(load.access, cell, read(load.access, cell, ReadKind::plain), &load);
  load.value = loaded.value;
  if (load.destination.signed_to != 0) {
    load.value =
        static_cast<std::uint64_t>(sign_extend(loaded.value, load.access.size)) & low_bytes(load.destination.signed_to);
  }
  load.view = loaded.view;
  thread.registers.raise(only(load.destination.slot), loaded.view);
}

Position MemoryModel::detach_late_load(ThreadId id, unsigned slot) {
  const auto load =
      std::ranges::find(threads_[id].late, slot, [](const LateLoad& each) { return each.destination.slot; });
  load->destination.slot = no_register;
  return load->serial;
}

Loaded MemoryModel::take_late_load(ThreadId id, Position serial) {
  Thread& thread = threads_[id];
  const auto load = std::ranges::find(thread.late, serial, &LateLoad::serial);
  perform(thread, *load);
  const Loaded loaded{load->value, load->view, true};
  thread.late.erase(load);
  return loaded;
}

bool MemoryModel::has_late_loads(ThreadId id) const { return !std::ranges::all_of(threads_[id].late, &LateLoad::done); }

RegisterSet MemoryModel::awaiting_loads(ThreadId id) const {
  RegisterSet registers = 0;
  for (const LateLoad& load : threads_[id].late) registers |= only(load.destination.slot);
  return registers;
}

void MemoryModel::perform_late_loads(Thread& thread, const Access* overlapping) {
  load_barriers_ += overlapping ? 0 : 1;
  for (LateLoad& load : thread.late) {
    if (!overlapping || (cell_of(load.access.address) == cell_of(overlapping->address) &&
                         (load.access.mask() & overlapping->mask()) != 0)) {
      perform(thread, load);
    }
  }
}

// Does what earlier fences left for the thread's next load.
void MemoryModel::complete_fences(Thread& thread) {
  thread.loads_wait = false;
  for (LateLoad& load : thread.late) {
    if (load.before_loads) perform(thread, load);
  }
  commit_if(thread, [](const BufferedStore& store) { return store.before_loads; });
}

std::optional<RegisterValue> MemoryModel::settle(ThreadId id, RegisterSet registers) {
  Thread& thread = threads_[id];
  commit_if(thread, [&](const BufferedStore& store) { return (only(store.status_register) & registers) != 0; });
  const auto load = std::ranges::find_if(
      thread.late, [&](const LateLoad& each) { return (only(each.destination.slot) & registers) != 0; });
  if (load == thread.late.end()) return std::nullopt;
  perform(thread, *load);
  const RegisterValue result{load->destination.slot, load->value};
  thread.registers.pending &= ~only(result.slot);
  thread.late.erase(load);
  return result;
}

Position MemoryModel::view_of_all_loads(ThreadId id) {
  perform_late_loads(threads_[id]);
  return threads_[id].last_load;
}

}  // namespace fastlock::explorer
