// The accesses that other threads have made to a block, and that may still take effect after it is freed.
#include "explorer/memory/memory_model.hpp"

namespace fastlock::explorer {

// Whatever the architecture orders before a store has happened by the time that the store commits. So an access that
// is still waiting, when a later store of its thread has committed, is one that nothing orders. An access that no store
// has overtaken is left to the schedules in which its instruction simply runs after the free.
std::optional<MemoryModel::PendingAccess> MemoryModel::outliving_access(ThreadId freer, Address begin,
                                                                        std::uint64_t size) {
  if (rules_.total_store_order || sequential_) return std::nullopt;
  const auto is_in_block = [&](Address address) { return address >= begin && address - begin < size; };
  bool may_be_unordered = cells_.keeps_journal();
  for (Thread& other : threads()) {
    if (other.id == freer) continue;
    may_be_unordered = may_be_unordered || other.overtaker > other.fenced_at;
    for (LateLoad& load : other.late) {
      if (load.done || load.serial > other.overtaker || !is_in_block(load.access.address)) continue;
      perform(other, load);
      return PendingAccess{other.id, load.access.address, load.serial, false};
    }
    // An atomic update has read already, and no store by the allocator can come between that and its write.
    for (const BufferedStore& store : other.buffer) {
      if (store.serial < other.overtaker && is_in_block(store.address) && !store.exclusive && store.cell->contended &&
          choices_.choose(ChoiceKind::outlive, freer) != 0)
        return PendingAccess{other.id, store.address, store.serial, true};
    }
  }
  if (may_be_unordered) learn_unfenced_cells(freer, begin, size);
  return std::nullopt;
}

// An access to a private cell never waits, and free() touches few cells. Later schedules take these as contended.
// A search that hashes states may skip the schedule with no fence for one that has it, so there no fence counts.
void MemoryModel::learn_unfenced_cells(ThreadId freer, Address begin, std::uint64_t size) {
  const auto is_unfenced = [&](Cell::Use use) {
    if (use.thread == nobody || handed_over(use, threads_[freer])) return false;
    const Thread& user = threads_[use.thread];
    return cells_.keeps_journal() || (use.fences == user.fences && use.at < user.overtaker);
  };
  for (Address address = begin; address < begin + size; address += 8) {
    const Cell* cell = cells_.if_used(address);
    if (cell && !cell->contended && (is_unfenced(cell->write) || std::ranges::any_of(cell->reads, is_unfenced)))
      unfenced_.push_back(address);
  }
}

}  // namespace fastlock::explorer
