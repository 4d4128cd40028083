// Thread dumps and deadlock detection.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <optional>
#include <sstream>

#include "adapters/fastlock.hpp"
#include "states/inspect.hpp"

namespace conformance {
namespace {

using fastlock::ThreadDump;
using Activity = ThreadDump::Activity;

std::uint64_t id_of(Actor& actor) { return actor.run(fastlock::ThreadHandle::current).id(); }

ThreadDump::Thread row_of(const ThreadDump& dump, std::uint64_t id) {
  const auto row = std::ranges::find(dump.threads, id, &ThreadDump::Thread::id);
  EXPECT_NE(row, dump.threads.end()) << "no row for thread " << id;
  return row != dump.threads.end() ? *row : ThreadDump::Thread();
}

std::size_t holds_in(const ThreadDump::Thread& row, const Header& object) {
  const auto hold = std::ranges::find(row.holds, &object, &ThreadDump::Hold::object);
  return hold != row.holds.end() ? hold->count : 0;
}

// Other cases of this process may have left deadlocks of their own.
std::optional<ThreadDump::Deadlock> deadlock_of(std::uint64_t thread) {
  for (const ThreadDump::Deadlock& cycle : fastlock::find_deadlocks()) {
    if (std::ranges::count(cycle, thread, &ThreadDump::Link::thread) > 0) return cycle;
  }
  return std::nullopt;
}

TEST(ModesDump, NamesHoldersBlockedThreadsAndWaitersWithoutTouchingAnObject) {
  std::array<HeaderPage, 4> pages;
  Header& thin = pages[0].header();
  Header& deep = pages[1].header();
  Header& contended = pages[2].header();
  Header& waited = pages[3].header();
  Actor holder;
  Actor blocked;
  Actor waiter;
  const std::array ids{id_of(holder), id_of(blocked), id_of(waiter)};
  std::array<std::optional<Guard>, 3> guards;
  const int os_id = holder.run([&] {
    pthread_setname_np(pthread_self(), "the \"holder\"");
    lock_times(deep, 12);
    guards[0].emplace(thin);
    guards[1].emplace(thin);
    guards[2].emplace(contended);
    return gettid();
  });
  blocked.start_until_blocked(pass_through(contended));
  waiter.start_until_blocked([&] {
    const Guard held(waited);
    waited.wait_for(long_time);
  });
  for (const HeaderPage& page : pages) page.protect(PROT_NONE);
  const ThreadDump dump = fastlock::thread_dump();
  const std::string text = to_string(dump);
  for (const HeaderPage& page : pages) page.protect(PROT_READ | PROT_WRITE);

  const ThreadDump::Thread holder_row = row_of(dump, ids[0]);
  EXPECT_EQ(holder_row.activity, Activity::running);
  EXPECT_TRUE(holder_row.approximate);
  EXPECT_EQ(holder_row.holds.size(), 3U);
  EXPECT_EQ(holds_in(holder_row, thin), 2U);
  EXPECT_EQ(holds_in(holder_row, deep), 12U);
  EXPECT_EQ(holds_in(holder_row, contended), 1U);
  EXPECT_TRUE(row_of(dump, ids[2]).holds.empty());

  const auto expect_text = [&](const auto&... parts) {
    std::ostringstream line;
    (line << ... << parts);
    EXPECT_NE(text.find(line.str()), std::string::npos) << line.str() << "is not in\n" << text;
  };
  expect_text("thread ", ids[0], R"( "the \"holder\"" (tid )", os_id, "): running (approximate)\n");
  expect_text("  holds ", &thin, ", 2 times\n");
  expect_text(row_of(dump, ids[1]).os_id, "): blocked on ", &contended, ", held by thread ", ids[0], "\n");
  expect_text(row_of(dump, ids[2]).os_id, "): waiting on ", &waited, " (timed)\n");

  holder.run([&] {
    for (auto& guard : guards) guard.reset();
    unlock_times(deep, 12);
  });
  const Guard held(waited);
  waited.notify_one();
}

TEST(ModesDump, ListsAnEndedThreadOnlyIfItOwnsAMonitor) {
  static Header abandoned;
  const std::uint64_t tidy = Actor().run(fastlock::ThreadHandle::current).id();
  const std::uint64_t careless = Actor().run([] {
    lock_times(abandoned, 9);
    return fastlock::ThreadHandle::current().id();
  });
  Adapter::expect_monitors_left(1);
  const ThreadDump dump = fastlock::thread_dump();
  EXPECT_EQ(std::ranges::count(dump.threads, tidy, &ThreadDump::Thread::id), 0);
  EXPECT_EQ(row_of(dump, careless).activity, Activity::ended);
  EXPECT_EQ(holds_in(row_of(dump, careless), abandoned), 9U);
}

// Threads that never end, and so are never destroyed.
std::array<Actor, 2>& doomed_actors() {
  static auto& all = *new std::deque<std::array<Actor, 2>>;
  return all.emplace_back();
}

void expect_cycle(const std::array<std::uint64_t, 2>& ids, const Header& first_needs, const Header& second_needs) {
  const ThreadDump::Deadlock cycle = deadlock_of(ids[0]).value_or(ThreadDump::Deadlock());
  ASSERT_EQ(cycle.size(), 2U);
  std::ostringstream lines;
  lines << "deadlock:\n"
        << "  thread " << ids[0] << " needs " << &first_needs << ", held by thread " << ids[1] << "\n"
        << "  thread " << ids[1] << " needs " << &second_needs << ", held by thread " << ids[0] << "\n";
  EXPECT_EQ(to_string(ThreadDump{{}, {cycle}}), "fastlock thread dump\n" + lines.str());
}

TEST(ModesDeadlock, TwoThreadsAreNamedWithBothObjects) {
  static Header a;
  static Header b;
  auto& [first, second] = doomed_actors();
  const std::array ids{id_of(first), id_of(second)};
  second.run([] { b.lock(); });
  first.start_until_blocked([] {
    const Guard outer(a);
    const Guard inner(b);
  });
  EXPECT_FALSE(deadlock_of(ids[0]));
  second.start_until_blocked([] { a.lock(); });
  Adapter::expect_monitors_left(2);
  expect_cycle(ids, b, a);
}

TEST(ModesDeadlock, IncludesANotifiedWaiterThatNeedsItsLockBack) {
  static Header outer;
  static Header waited;
  auto& [waiter, notifier] = doomed_actors();
  const std::array ids{id_of(waiter), id_of(notifier)};
  waiter.start_until_blocked([] {
    const Guard first(outer);
    const Guard second(waited);
    waited.wait_for(long_time);
  });
  notifier.start_until_blocked([] {
    const Guard first(waited);
    waited.notify_one();
    const Guard second(outer);
  });
  Adapter::expect_monitors_left(2);
  expect_cycle(ids, waited, outer);
}

TEST(ModesDeadlock, ACycleWithATimeOutIsNotOne) {
  static Header a;
  static Header b;
  auto& [first, second] = doomed_actors();
  const std::uint64_t id = id_of(first);
  second.run([] { b.lock(); });
  first.start_until_blocked([] {
    const Guard outer(a);
    const Guard inner(b);
  });
  second.start_until_blocked([] { EXPECT_FALSE(a.try_lock_for(long_time)); });
  Adapter::expect_monitors_left(2);
  EXPECT_FALSE(deadlock_of(id));
}

// The threads take two locks in opposite orders, but never at the same time, so any cycle would be a false alarm.
TEST(ModesDeadlock, IsNeverReportedWhileThreadsLockBlockAndEnd) {
  std::array<Header, 3> locks;
  std::atomic<int> stop{0};
  std::atomic<int> dumps{0};
  Actor watcher;
  const std::size_t earlier = fastlock::find_deadlocks().size();
  watcher.start([&] {
    for (; stop == 0; ++dumps) EXPECT_EQ(fastlock::find_deadlocks().size(), earlier);
  });
  for (int wave = 0; wave < 2 || dumps < 10; ++wave) {
    run_together(4, [&](int thread) {
      for (std::size_t round = 0; round < 200; ++round) {
        Header& first = locks[(round + static_cast<std::size_t>(thread)) % 2];
        Header& second = locks[(round + static_cast<std::size_t>(thread) + 1) % 2];
        {
          const Guard alone(first);
        }
        const Guard turn(locks[2]);
        const Guard outer(first);
        const Guard inner(second);
      }
    });
  }
  stop = 1;
}

}  // namespace
}  // namespace conformance
