// The memory model's threads, fences, and finding out which cells threads share.
#include "explorer/memory/memory_model.hpp"

namespace fastlock::explorer {

void MemoryModel::start(EventLog* log) {
  log_ = log;
  cells_.reset();
  history_.reset();
  learnt_.clear();
  unfenced_.clear();
  now_ = 0;
  sequential_ = false;
  thread_count_ = 0;
  add_thread(nobody);
}

void MemoryModel::add_thread(ThreadId parent) {
  if (threads_.size() == thread_count_) threads_.emplace_back();
  Thread& slot = threads_[thread_count_];
  Thread thread;
  thread.id = static_cast<ThreadId>(thread_count_++);
  thread.parent = parent;
  thread.handed = std::move(slot.handed);
  if (parent != nobody && revision_.hands_over_by_join) {
    thread.handed = threads_[parent].handed;
    thread.handed.resize(thread.id);
    thread.handed[parent] = now_;
  } else {
    thread.handed.assign(thread.id, now_);
  }
  thread.born = thread.floor = ++now_;
  thread.buffer = std::move(slot.buffer);
  thread.buffer.clear();
  slot = std::move(thread);
}

void MemoryModel::end_thread(ThreadId id, Address exit_word) {
  synchronize(id);
  Thread& thread = threads_[id];
  thread.exited = true;
  if (revision_.hands_over_by_join) {
    thread.exit_cell = cell_of(exit_word);
  } else if (thread.parent != nobody) {
    join(threads_[thread.parent], thread);
  }
}

void MemoryModel::join(Thread& thread, const Thread& ended) const {
  thread.handed.resize(thread_count_);
  thread.handed[ended.id] = ~Position{0};
  for (std::size_t other = 0; revision_.hands_over_by_join && other < ended.handed.size(); ++other)
    thread.handed[other] = std::max(thread.handed[other], ended.handed[other]);
}

void MemoryModel::fence(ThreadId id, Fence fence) {
  Thread& thread = threads_[id];
  if (fence.load_store) perform_late_loads(thread);
  if (fence.store_load && fence.store_store) drain(thread);
  if (fence.load_load || fence.load_store)
    commit_if(thread, [](const BufferedStore& store) { return store.also_loads; });
  if (fence.load_load) {
    thread.floor = std::max(thread.floor, thread.last_load);
    for (LateLoad& load : thread.late) load.before_loads = thread.loads_wait = true;
  }
  if (fence.store_load) {
    thread.floor = std::max(thread.floor, thread.last_store);
    for (BufferedStore& store : thread.buffer) store.before_loads = thread.loads_wait = true;
  }
  if (fence.store_store) ++thread.epoch;
  if (fence.store_store && fence.load_store) {
    thread.fenced_at = now_;
    ++thread.fences;
  }
}

void MemoryModel::synchronize(ThreadId id) {
  fence(id, full_fence);
  threads_[id].floor = now_;
}

void MemoryModel::complete_accesses_to(Address begin, Address end) {
  ++fences_of_all_;
  make_held_stores();
  for (Thread& thread : threads()) {
    for (LateLoad& load : thread.late) {
      if (load.access.address >= begin && load.access.address < end) perform(thread, load);
    }
    commit_if(thread, [&](const BufferedStore& store) { return store.address >= begin && store.address < end; });
  }
}

void MemoryModel::synchronize_all() {
  ++fences_of_all_;
  make_held_stores();
  for (const Thread& thread : threads()) fence(thread.id, full_fence);
  for (Thread& thread : threads()) thread.floor = now_;
}

void MemoryModel::set_sequential(bool on) {
  if (on) synchronize_all();
  sequential_ = on;
}

void MemoryModel::bring_up_to_date(Address page) {
  cells_.for_each_tracked(page, [this](const Cell& cell, Address) {
    for (Thread& thread : threads()) commit_if(thread, [&](const BufferedStore& store) { return store.cell == &cell; });
  });
  cells_.for_each_tracked(
      page, [this](const Cell& cell, Address address) { space_.write(address, 8, history_[cell.newest].value); });
}

std::uint64_t MemoryModel::newest_value(Address address, unsigned size, ThreadId with_buffer_of) {
  if (cells_.at(address).newest == 0) return space_.read(address, size);
  return value_seen_by(with_buffer_of, address, size);
}

std::uint64_t MemoryModel::value_seen_by(ThreadId id, Address address, unsigned size) const {
  const Cell* cell = cells_.tracked(address);
  if (!cell) return space_.read(address, size);
  std::uint64_t value = history_[cell->newest].value;
  if (id != nobody && cell->buffered != 0) {
    for (const BufferedStore& store : threads_[id].buffer) {
      if (store.cell == cell) value = (value & ~store.mask) | (store.value & store.mask);
    }
  }
  return (value >> (address % 8 * 8)) & low_bytes(size);
}

std::vector<MemoryModel::LateRegister> MemoryModel::late_registers(ThreadId id) const {
  std::vector<LateRegister> registers;
  if (id >= thread_count_) return registers;
  for_each_slot(threads_[id].registers.pending & integer_registers, [&](unsigned slot) {
    const auto is_status = [slot](const BufferedStore& store) { return store.status_register == slot; };
    if (std::ranges::any_of(threads_[id].buffer, is_status)) return;
    LateRegister& late = registers.emplace_back(LateRegister{slot, std::nullopt});
    for (const LateLoad& load : threads_[id].late) {
      if (load.destination.slot == slot && load.done) late.value = load.value;
    }
  });
  return registers;
}

void MemoryModel::visit_from_handler(const Access& access, bool writes, Position since) {
  const auto came_before = [&](Cell::Use use) { return use.thread == access.thread && use.at <= since; };
  Cell& cell = cells_.at(access.address);
  if (!cell.contended && !cell.summary && (came_before(cell.write) || (writes && came_before(cell.reads[0]))))
    learn(cell, access.address);
}

void MemoryModel::learn(Cell& cell, Address address) {
  cell.contended = true;
  learnt_.push_back(cell_of(address));
}

void MemoryModel::track(Cell& cell, Address address) {
  Position since = cell.write.at;
  if (cell.deferred) {
    // The private store counts as committed just after the stores that it had to follow.
    Thread& writer = threads_[cell.write.thread];
    commit_if(writer, [&](const BufferedStore& store) {
      return store.serial < since && (rules_.total_store_order || store.epoch < writer.epoch);
    });
    since = std::max(since, writer.last_store);
  }
  save(cell, address);
  // Marked atomic so that it is never forwarded: other threads may have written some of its bytes.
  cell.newest = history_.add({.value = space_.read(cell_of(address), 8),
                              .mask = ~0ULL,
                              .at = since,
                              .thread = cell.write.thread,
                              .atomic = true});
}

}  // namespace fastlock::explorer
