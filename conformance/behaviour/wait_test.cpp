// Wait sets and notification (JLS 17.2.1 and 17.2.2).
#include <array>
#include <deque>
#include <mutex>

#include "adapters/adapter.hpp"
#include "support/lock_checks.hpp"

namespace conformance {
namespace {

// A task that waits once, and then counts itself.
Actor::Task wait_and_count(Adapter& lock, int& woken) {
  return [&lock, &woken] {
    const std::lock_guard held(lock);
    lock.wait();
    ++woken;
  };
}

int read_locked(Adapter& lock, const int& value) {
  const std::lock_guard held(lock);
  return value;
}

TEST(Wait, ReleasesEveryHoldOfThisLockAndNoOther) {
  Adapter lock;
  Adapter outer;
  Adapter inner;
  Actor waiter;
  waiter.start_until_blocked([&] {
    const std::lock_guard before(outer);
    lock_times(lock, up_to(3));
    const std::lock_guard after(inner);
    lock.wait();
    EXPECT_EQ(lock.hold_count(), up_to(3));
    EXPECT_EQ(outer.hold_count(), 1U);
    EXPECT_EQ(inner.hold_count(), 1U);
    unlock_times(lock, up_to(3));
  });
  EXPECT_FALSE(is_free(outer));
  EXPECT_FALSE(is_free(inner));
  EXPECT_TRUE(is_free(lock));
  lock.lock();
  lock.notify_one();
  lock.unlock();
}

TEST(Wait, LetsInAThreadThatIsAlreadyBlocked) {
  Adapter lock;
  Actor notifier;
  bool ready = false;
  const std::lock_guard held(lock);
  notifier.start_until_blocked([&] {
    const std::lock_guard inside(lock);
    ready = true;
    lock.notify_one();
  });
  lock.wait();
  EXPECT_TRUE(ready);
}

TEST(Wait, ReturnsOnlyAfterTheNotifierUnlocks) {
  Adapter lock;
  Actor waiter;
  Actor other;
  int step = 0;
  waiter.start_until_blocked([&] {
    const std::lock_guard held(lock);
    lock.wait();
    EXPECT_EQ(step, 2);
  });
  lock_times(lock, up_to(2));
  lock.notify_one();
  unlock_times(lock, up_to(2) - 1);
  step = 1;
  EXPECT_FALSE(is_free_for(other, lock));
  EXPECT_FALSE(waiter.is_done());
  step = 2;
  lock.unlock();
  waiter.finish();
}

TEST(Wait, EachNotifyOneWakesAWaiter) {
  Adapter lock;
  int woken = 0;
  std::array<Actor, 4> waiters;
  for (Actor& waiter : waiters) waiter.start_until_blocked(wait_and_count(lock, woken));
  int notified = 0;
  for (const int batch : {1, 2, 1}) {
    lock.lock();
    EXPECT_EQ(woken, notified);
    for (int count = 0; count < batch; ++count) lock.notify_one();
    lock.unlock();
    notified += batch;
    await([&] { return read_locked(lock, woken) >= notified; });
  }
  EXPECT_EQ(read_locked(lock, woken), 4);
}

TEST(Wait, NotifyAllWakesEveryWaiter) {
  Adapter lock;
  int woken = 0;
  std::array<Actor, 12> waiters;
  for (Actor& waiter : waiters) waiter.start_until_blocked(wait_and_count(lock, woken));
  lock.lock();
  lock.notify_all();
  lock.unlock();
  for (Actor& waiter : waiters) waiter.finish();
  EXPECT_EQ(woken, 12);
}

TEST(Wait, ANotificationIsNotKeptForALaterWait) {
  Adapter lock;
  const std::lock_guard held(lock);
  for (int round = 0; round < 2; ++round) {
    lock.notify_one();
    lock.notify_all();
    EXPECT_FALSE(lock.wait_for(1ms));
  }
}

TEST(Wait, ANotificationStaysWithItsLock) {
  std::array<Adapter, 2> locks;
  std::array<int, 2> woken{};
  std::array<Actor, 2> waiters;
  for (const std::size_t index : {0U, 1U})
    waiters[index].start_until_blocked(wait_and_count(locks[index], woken[index]));
  for (const std::size_t index : {1U, 0U}) {
    locks[index].lock();
    EXPECT_EQ(woken[index], 0);
    locks[index].notify_all();
    locks[index].unlock();
    waiters[index].finish();
  }
}

TEST(Wait, ZeroAndNegativeTimeOutsExpireAtOnce) {
  Adapter lock;
  Actor().run([&] {
    lock_times(lock, up_to(2));
    for (const std::chrono::nanoseconds timeout : {0ns, -1ns, std::chrono::nanoseconds::min()}) {
      EXPECT_FALSE(lock.wait_for(timeout));
      EXPECT_EQ(lock.hold_count(), up_to(2));
    }
    unlock_times(lock, up_to(2));
  });
}

TEST(Wait, ZeroAndNegativeTimeOutsNeverBlock) {
  Adapter lock;
  Actor().run([&] {
    const std::lock_guard held(lock);
    for (const std::chrono::nanoseconds timeout : {0ns, -1ns, std::chrono::nanoseconds::min()}) lock.wait_for(timeout);
    EXPECT_FALSE(Actor::has_blocked());
    lock.wait_for(1ms);
    EXPECT_TRUE(Actor::has_blocked());
  });
}

TEST(Wait, ATimeOutIsNeverEarly) {
  Adapter lock;
  const std::lock_guard held(lock);
  for (const std::chrono::nanoseconds timeout : {1ns, 999'999ns, 7'000'001ns}) {
    const auto start = Clock::now();
    EXPECT_FALSE(lock.wait_for(timeout));
    EXPECT_GE(Clock::now() - start, timeout);
  }
}

TEST(Wait, LongAndMaximalTimeOutsLastUntilTheNotification) {
  Adapter lock;
  Actor waiter;
  const auto longest = std::chrono::nanoseconds::max();
  for (const std::chrono::nanoseconds timeout :
       {std::chrono::nanoseconds(long_time), longest / 2, longest - 1ns, longest}) {
    waiter.start_until_blocked([&] {
      const std::lock_guard held(lock);
      EXPECT_TRUE(lock.wait_for(timeout));
    });
    lock.lock();
    lock.notify_one();
    lock.unlock();
    waiter.finish();
  }
}

// Leaves the waiter woken by its time-out, and still in the wait set.
void stop_at_end_of_wait(Actor& waiter, Adapter& lock, Clock::time_point& deadline, bool& notified) {
  stop_at_time_out(waiter, deadline, [&](Clock::time_point when) {
    const std::lock_guard held(lock);
    notified = lock.wait_for(when - Clock::now());
    return notified;
  });
}

TEST(Wait, ATimedOutWaiterTakesTheLockBeforeItReturns) {
  Adapter lock;
  Clock::time_point deadline;
  bool notified = true;
  Actor waiter;
  stop_at_end_of_wait(waiter, lock, deadline, notified);
  lock.lock();
  waiter.resume_until_blocked();
  EXPECT_FALSE(waiter.is_done());
  lock.unlock();
  waiter.finish();
  EXPECT_FALSE(notified);
}

TEST(Wait, ATimeOutRacingANotificationDoesNotLoseIt) {
  Adapter lock;
  Clock::time_point deadline;
  bool first_was_notified = false;
  int woken = 0;
  Actor first;
  Actor second;
  stop_at_end_of_wait(first, lock, deadline, first_was_notified);
  second.start_until_blocked(wait_and_count(lock, woken));
  lock.lock();
  lock.notify_one();
  lock.unlock();
  first.resume();
  first.finish();
  if (first_was_notified) {
    const std::lock_guard held(lock);
    EXPECT_EQ(woken, 0);
    lock.notify_one();
  }
  second.finish();
  EXPECT_EQ(woken, 1);
}

TEST(Wait, AWaiterThatHasTimedOutTakesNoLaterNotification) {
  Adapter lock;
  Clock::time_point deadline;
  bool notified = true;
  int woken = 0;
  Actor first;
  Actor second;
  stop_at_end_of_wait(first, lock, deadline, notified);
  second.start_until_blocked(wait_and_count(lock, woken));
  first.resume();
  first.finish();
  EXPECT_FALSE(notified);
  lock.lock();
  lock.notify_one();
  lock.unlock();
  second.finish();
  EXPECT_EQ(woken, 1);
}

TEST(Wait, TwoThreadsTakeTurnsWithoutALostNotification) {
  Adapter lock;
  int turn = 0;
  run_contending(lock, 2, [&](int thread) {
    for (int round = 0; round < 300; ++round) {
      const std::lock_guard held(lock);
      while (turn % 2 != thread) lock.wait();
      ++turn;
      lock.notify_one();
    }
  });
  EXPECT_EQ(turn, 600);
}

TEST(Wait, ABoundedQueueDeliversEveryItemOnce) {
  constexpr int items_per_thread = 100;
  Adapter lock;
  std::deque<int> queue;
  int sum = 0;
  run_contending(lock, 6, [&](int thread) {
    const bool producer = thread % 2 == 0;
    for (int item = 1; item <= items_per_thread; ++item) {
      const std::lock_guard held(lock);
      while (queue.size() == (producer ? 2U : 0U)) lock.wait();
      if (producer) {
        queue.push_back(item);
      } else {
        sum += queue.front();
        queue.pop_front();
      }
      lock.notify_all();
    }
  });
  EXPECT_EQ(sum, 3 * items_per_thread * (items_per_thread + 1) / 2);
}

}  // namespace
}  // namespace conformance
