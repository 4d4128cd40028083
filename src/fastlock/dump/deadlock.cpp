#include "dump/deadlock.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

namespace fastlock_internal {
namespace {

using fastlock::ThreadDump;
using Links = std::map<std::uint64_t, ThreadDump::Link>;

bool is_stuck(const ThreadDump::Thread& thread) {
  return thread.activity == ThreadDump::Activity::blocked && !thread.timed && !thread.approximate;
}

// From each stuck thread to the stuck thread that holds its object.
Links links_between(const std::vector<ThreadDump::Thread>& threads) {
  std::map<const fastlock::Header*, std::uint64_t> owners;
  for (const ThreadDump::Thread& thread : threads) {
    if (!is_stuck(thread)) continue;
    for (const ThreadDump::Hold& hold : thread.holds) owners[hold.object] = thread.id;
  }
  Links links;
  for (const ThreadDump::Thread& thread : threads) {
    if (is_stuck(thread) && owners.contains(thread.object)) {
      links[thread.id] = {thread.id, thread.object, owners[thread.object]};
    }
  }
  return links;
}

}  // namespace

std::vector<ThreadDump::Deadlock> find_cycles(const std::vector<ThreadDump::Thread>& threads) {
  std::vector<ThreadDump::Deadlock> cycles;
  for (Links links = links_between(threads); !links.empty();) {
    // A thread has one link at most, so a walk that uses links up ends at a dead end or on its own path.
    ThreadDump::Deadlock path;
    for (auto next = links.begin(); next != links.end(); next = links.find(path.back().owner)) {
      path.push_back(next->second);
      links.erase(next);
    }
    path.erase(path.begin(), std::ranges::find(path, path.back().owner, &ThreadDump::Link::thread));
    if (path.empty()) continue;
    std::ranges::rotate(path, std::ranges::min_element(path, {}, &ThreadDump::Link::thread));
    cycles.push_back(path);
  }
  return cycles;
}

}  // namespace fastlock_internal
