// Reads the registry and the side table into a ThreadDump, while other threads run.
#include <algorithm>
#include <fstream>
#include <map>
#include <mutex>
#include <string>

#include <fastlock/thread_dump.hpp>

#include "dump/deadlock.hpp"
#include "side_table.hpp"
#include "thread/thread_state.hpp"

namespace fastlock_internal {
namespace {

using fastlock::ThreadDump;
using Activity = ThreadDump::Activity;
using Rows = std::map<ThreadId, ThreadDump::Thread>;

const fastlock::Header* address_of(const Word* word) { return reinterpret_cast<const fastlock::Header*>(word); }

struct Block {
  friend bool operator==(const Block&, const Block&) = default;

  std::uint64_t number;
  Activity activity;
  const Word* object;
  bool timed;
};

using Blocks = std::map<ThreadId, Block>;

template <class Visit>
void for_each_monitor(Visit visit) {
  for (Bucket& bucket : side_table.buckets()) {
    const std::lock_guard hold(bucket.lock);
    bucket.monitors.for_each(visit);
  }
}

Blocks read_blocks() {
  Blocks blocks;
  for_each_monitor([&](const Monitor& monitor) {
    const auto read_queue = [&](const QueueNode* node, Activity activity) {
      for (; node != nullptr; node = node->next)
        blocks[node->id] = {node->block, activity, monitor.object, node->timed};
    };
    read_queue(monitor.entrants.front(), Activity::blocked);
    read_queue(monitor.waiters.front(), Activity::waiting);
  });
  return blocks;
}

void add_thin_holds(ThreadDump::Thread& row, const LockStack& stack) {
  stack.for_each_index([&](std::size_t index) {
    const Word* object = stack.at(index);
    if (object == nullptr) return;  // A running thread's count may be seen before its entry.
    const auto hold = std::ranges::find(row.holds, address_of(object), &ThreadDump::Hold::object);
    ++(hold != row.holds.end() ? *hold : row.holds.emplace_back(ThreadDump::Hold{address_of(object), 0})).count;
  });
}

// Unlike a lock stack, these have no limit. Only legacy mode has them, and it leaves the lock stack empty.
void add_guards(ThreadDump::Thread& row, const ThreadState& record) {
  std::map<const Word*, std::size_t> places;
  record.guards.for_each([&](const Word* object) {
    if (object == nullptr) return;
    const auto [place, is_new] = places.try_emplace(object, row.holds.size());
    if (is_new) row.holds.push_back({address_of(object), 0});
    ++row.holds[place->second].count;
  });
}

void read_record(const ThreadState& record, const Blocks& blocks, Rows& rows) {
  ThreadDump::Thread& row = rows[record.id];
  row.id = record.id;
  row.os_id = record.os_id;
  row.is_fiber = record.is_fiber;
  add_thin_holds(row, record.set_aside);
  add_guards(row, record);
  if (record.stack == nullptr) return;
  const ThreadState* fiber = record.partner();
  if (fiber == nullptr) add_thin_holds(row, *record.stack);
  // The thread may have switched since, and another fiber's holds must not count for one that is blocked.
  // Scenario: dump_races_fiber_switch.
  if (fiber != nullptr && fiber->is_fiber && !blocks.contains(fiber->id))
    add_thin_holds(rows[fiber->id], *record.stack);
}

Rows read_holds(const Blocks& blocks) {
  Rows rows;
  thread_registry.for_each_record([&](const ThreadState& record) {
    if (record.id != no_thread) read_record(record, blocks, rows);
  });
  for_each_monitor([&](const Monitor& monitor) {
    if (monitor.owner == no_thread || monitor.owner == anonymous_owner) return;
    const auto [place, has_no_record] = rows.try_emplace(monitor.owner);
    ThreadDump::Thread& row = place->second;
    if (has_no_record) {
      row.id = monitor.owner;
      row.activity = Activity::ended;
      row.approximate = false;
    }
    row.holds.push_back({address_of(monitor.object), monitor.hold_count()});
  });
  return rows;
}

// A thread that is in the same block before and after its holds are read has had those holds throughout.
Rows read_rows() {
  // Under this lock no thread comes or goes, and no object moves.
  const std::lock_guard hold(thread_registry.lock);
  const auto before = read_blocks();
  Rows rows = read_holds(before);
  for (const auto& [id, block] : read_blocks()) {
    ThreadDump::Thread& row = rows[id];
    row.activity = block.activity;
    row.object = address_of(block.object);
    row.timed = block.timed;
    row.approximate = !before.contains(id) || before.at(id) != block;
  }
  if (const auto caller = rows.find(this_thread.id); caller != rows.end()) caller->second.approximate = false;
  return rows;
}

// Empty if the thread has gone, or there is no /proc.
std::string thread_name(int os_id) {
  std::string name;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(os_id) + "/comm"), name);
  return name;
}

}  // namespace
}  // namespace fastlock_internal

fastlock::ThreadDump fastlock::thread_dump() {
  ThreadDump dump;
  for (auto& [id, row] : fastlock_internal::read_rows()) {
    if (row.os_id != 0) row.name = fastlock_internal::thread_name(row.os_id);
    dump.threads.push_back(std::move(row));
  }
  dump.deadlocks = fastlock_internal::find_cycles(dump.threads);
  return dump;
}
