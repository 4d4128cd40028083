// Reads the registry and the side table into a ThreadDump, while other threads run.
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

template <class Visit>
void for_each_monitor(Visit visit) {
  for (Bucket& bucket : side_table.buckets()) {
    const std::lock_guard hold(bucket.lock);
    bucket.monitors.for_each(visit);
  }
}

std::map<ThreadId, Block> read_blocks() {
  std::map<ThreadId, Block> blocks;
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

ThreadDump::Thread read_thread(const ThreadState& thread) {
  ThreadDump::Thread row;
  row.id = thread.id;
  row.os_id = thread.os_id;
  std::map<const Word*, std::size_t> places;
  const auto add_hold = [&](const Word* object) {
    if (object == nullptr) return;  // A running thread's count may be seen before its entry.
    const auto [place, is_new] = places.try_emplace(object, row.holds.size());
    if (is_new) row.holds.push_back({address_of(object), 0});
    ++row.holds[place->second].count;
  };
  if (thread.stack != nullptr) thread.stack->for_each_index([&](std::size_t at) { add_hold(thread.stack->at(at)); });
  thread.guards.for_each(add_hold);
  return row;
}

Rows read_holds() {
  Rows rows;
  thread_registry.for_each_record([&](const ThreadState& thread) {
    if (thread.id != no_thread) rows[thread.id] = read_thread(thread);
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
  Rows rows = read_holds();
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
