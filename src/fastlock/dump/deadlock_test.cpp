#include "dump/deadlock.hpp"

#include <array>
#include <cstdint>
#include <vector>

#include <gtest/gtest.h>

#include <fastlock/header.hpp>

namespace fastlock_internal {
namespace {

using fastlock::ThreadDump;
using Cycles = std::vector<std::vector<std::uint64_t>>;

// Thread n holds object n, and is blocked on the object of the thread that `needs` gives it, counting from 1.
std::vector<ThreadDump::Thread> blocked_threads(const std::vector<std::size_t>& needs) {
  static const std::array<fastlock::Header, 10> objects;
  std::vector<ThreadDump::Thread> threads(needs.size());
  for (std::size_t index = 0; index < needs.size(); ++index) {
    threads[index].id = index + 1;
    threads[index].activity = ThreadDump::Activity::blocked;
    threads[index].approximate = false;
    threads[index].object = &objects.at(needs[index]);
    threads[index].holds = {{&objects.at(index + 1), 1}};
  }
  return threads;
}

Cycles cycles_of(const std::vector<ThreadDump::Thread>& threads) {
  Cycles cycles;
  for (const ThreadDump::Deadlock& cycle : find_cycles(threads)) {
    cycles.emplace_back();
    for (const ThreadDump::Link& link : cycle) cycles.back().push_back(link.thread);
  }
  return cycles;
}

TEST(FindCycles, FindsEachCycleOnceAndLeavesOutItsTails) {
  EXPECT_EQ(cycles_of(blocked_threads({4, 3, 4, 2, 6, 5, 1})), (Cycles{{2, 3, 4}, {5, 6}}));
}

TEST(FindCycles, AChainIsNoCycle) { EXPECT_EQ(cycles_of(blocked_threads({2, 3, 9})), Cycles{}); }

TEST(FindCycles, NeedsEveryThreadToBeStuck) {
  const auto cycle = blocked_threads({2, 1});
  EXPECT_EQ(cycles_of(cycle), (Cycles{{1, 2}}));
  auto timed = cycle;
  timed[1].timed = true;
  EXPECT_EQ(cycles_of(timed), Cycles{});
  auto moving = cycle;
  moving[1].approximate = true;
  EXPECT_EQ(cycles_of(moving), Cycles{});
  auto waiting = cycle;
  waiting[1].activity = ThreadDump::Activity::waiting;
  EXPECT_EQ(cycles_of(waiting), Cycles{});
}

}  // namespace
}  // namespace fastlock_internal
