// Threads exclude each other, and a thread that gives up harms nobody.
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "adapters/adapter.hpp"
#include "support/lock_checks.hpp"

namespace conformance {
namespace {

// Each thread gives up its CPU inside the lock now and then, so that the others meet a held lock even on one core.
void expect_exact_count(int threads, int rounds, bool (*take)(Adapter&, int round)) {
  SCOPED_TRACE(testing::Message() << threads << " threads");
  Adapter lock;
  int count = 0;
  std::atomic<int> inside{0};
  std::atomic<int> overlaps{0};
  run_contending(lock, threads, [&](int) {
    for (int round = 0; round < rounds; ++round) {
      while (!take(lock, round)) std::this_thread::yield();
      if (inside.fetch_add(1, std::memory_order_relaxed) != 0) ++overlaps;
      const int seen = count;
      if (round % 128 == 0) std::this_thread::yield();
      count = seen + 1;
      inside.fetch_sub(1, std::memory_order_relaxed);
      lock.unlock();
    }
  });
  EXPECT_EQ(overlaps, 0);
  EXPECT_EQ(count, threads * rounds);
}

bool take_by_lock(Adapter& lock, int) {
  lock.lock();
  return true;
}

TEST(Contention, TwoTo64ThreadsExcludeEachOther) {
  for (const int threads : {2, 3, 8, 64}) expect_exact_count(threads, 4096 / threads, take_by_lock);
}

TEST(Contention, EveryWayToLockExcludesTheOthers) {
  expect_exact_count(6, 600, [](Adapter& lock, int round) {
    if (round % 3 == 0) return take_by_lock(lock, round);
    const bool timed = round % 3 == 2 && Adapter::supports(Features::timed);
    return timed ? lock.try_lock_for(std::chrono::microseconds(round % 200)) : lock.try_lock();
  });
}

TEST(Contention, NestedLocksKeepABalance) {
  struct Account {
    Adapter lock;
    std::size_t balance = 0;
  };
  std::array<Account, 12> accounts;
  run_contending(accounts[0].lock, 4, [&](int thread) {
    for (std::size_t round = 0; round < 120; ++round) {
      const std::size_t first = (round * 5 + static_cast<std::size_t>(thread)) % accounts.size();
      for (std::size_t index = first; index < accounts.size(); ++index) accounts[index].lock.lock();
      accounts[first].lock.lock();
      for (std::size_t index = first; index < accounts.size(); ++index) ++accounts[index].balance;
      accounts[first].lock.unlock();
      for (std::size_t index = first; index < accounts.size(); ++index) accounts[index].lock.unlock();
    }
  });
  // Each thread starts at each account ten times.
  for (std::size_t index = 0; index < accounts.size(); ++index) EXPECT_EQ(accounts[index].balance, 40 * (index + 1));
}

TEST(Contention, BlockedThreadsEnterOnlyAfterTheUnlockAndSeeItsWrites) {
  Adapter lock;
  int value = 0;
  std::array<Actor, 5> contenders;
  lock.lock();
  for (Actor& contender : contenders) {
    contender.start_until_blocked([&] {
      const std::lock_guard held(lock);
      EXPECT_GE(value++, 100);
    });
  }
  value = 100;
  lock.unlock();
  for (Actor& contender : contenders) contender.finish();
  EXPECT_EQ(value, 105);
}

TEST(Contention, OneLockDoesNotHoldUpAnother) {
  std::array<Adapter, 2> neighbours;
  Actor contender;
  Actor other;
  neighbours[0].lock();
  contender.start_until_blocked(pass_through(neighbours[0]));
  EXPECT_TRUE(is_free_for(other, neighbours[1]));
  other.run(pass_through(neighbours[1]));
  neighbours[0].unlock();
}

TEST(Contention, TryLockFailsOnlyWhileAnotherThreadHolds) {
  Adapter lock;
  Actor other;
  Actor contender;
  lock.lock();
  EXPECT_FALSE(is_free_for(other, lock));
  contender.start_until_blocked(pass_through(lock));
  EXPECT_FALSE(is_free_for(other, lock));
  EXPECT_EQ(other.run([&] { return lock.hold_count(); }), 0U);
  lock.unlock();
  contender.finish();
  for (int round = 0; round < 1000; ++round) {
    ASSERT_TRUE(lock.try_lock());
    lock.unlock();
  }
}

TEST(Contention, ZeroAndNegativeTimeOutsTryOnce) {
  Adapter lock;
  Actor other;
  for (const std::chrono::nanoseconds timeout : {0ns, -1ns, std::chrono::nanoseconds::min()}) {
    lock.lock();
    EXPECT_FALSE(other.run([&] { return lock.try_lock_for(timeout); }));
    EXPECT_FALSE(other.run([&] { return lock.try_lock_until(Clock::time_point(timeout)); }));
    lock.unlock();
    ASSERT_TRUE(lock.try_lock_for(timeout));
    lock.unlock();
  }
}

TEST(Contention, ZeroAndNegativeTimeOutsNeverBlock) {
  Adapter lock;
  Actor other;
  lock.lock();
  other.run([&] {
    for (const std::chrono::nanoseconds timeout : {0ns, -1ns, std::chrono::nanoseconds::min()}) {
      EXPECT_FALSE(lock.try_lock_for(timeout) || lock.try_lock_until(Clock::time_point(timeout)));
    }
    EXPECT_FALSE(Actor::has_blocked());
  });
  other.start_until_blocked([&] {
    ASSERT_TRUE(lock.try_lock_for(long_time));
    EXPECT_TRUE(Actor::has_blocked());
    lock.unlock();
  });
  lock.unlock();
}

TEST(Contention, ATimeOutIsNeverEarlyAndLeavesTheLockAsItWas) {
  Adapter lock;
  Actor other;
  lock_times(lock, up_to(2));
  other.run([&] {
    const auto start = Clock::now();
    EXPECT_FALSE(lock.try_lock_for(5ms));
    EXPECT_GE(Clock::now() - start, 5ms);
    const auto deadline = Clock::now() + 5ms;
    EXPECT_FALSE(lock.try_lock_until(deadline));
    EXPECT_GE(Clock::now(), deadline);
    EXPECT_EQ(lock.hold_count(), 0U);
  });
  EXPECT_FALSE(is_free_for(other, lock));
  EXPECT_EQ(lock.hold_count(), up_to(2));
  unlock_times(lock, up_to(2));
  EXPECT_TRUE(is_free_for(other, lock));
}

TEST(Contention, LongAndMaximalTimeOutsWaitForTheLock) {
  Adapter lock;
  std::array<Actor, 3> contenders;
  const auto expect_lock = [&](bool locked) {
    ASSERT_TRUE(locked);
    lock.unlock();
  };
  lock.lock();
  contenders[0].start_until_blocked([&] { expect_lock(lock.try_lock_for(long_time)); });
  contenders[1].start_until_blocked([&] { expect_lock(lock.try_lock_for(std::chrono::nanoseconds::max())); });
  contenders[2].start_until_blocked([&] { expect_lock(lock.try_lock_until(Clock::time_point::max())); });
  lock.unlock();
  for (Actor& contender : contenders) contender.finish();
}

// The thread at the head of the queue has timed out, but has yet to leave, when the lock is handed over.
void race_time_out_against_hand_over(bool holder_locks_again) {
  Adapter lock;
  Clock::time_point deadline;
  Actor timed;
  Actor patient;
  bool timed_got_lock = false;
  lock.lock();
  stop_at_time_out(timed, deadline, [&](Clock::time_point when) {
    timed_got_lock = lock.try_lock_until(when);
    if (timed_got_lock) lock.unlock();
    return timed_got_lock;
  });
  patient.start_until_blocked(pass_through(lock));
  lock.unlock();
  if (holder_locks_again) lock.lock();
  timed.resume();
  timed.finish();
  if (holder_locks_again) {
    EXPECT_FALSE(timed_got_lock);
    lock.unlock();
  }
  patient.finish();
  EXPECT_TRUE(is_free_for(patient, lock));
}

TEST(Contention, ATimeOutRacingAHandOverStrandsNobody) { race_time_out_against_hand_over(false); }

TEST(Contention, ATimeOutThatLosesAHandOverStrandsNobody) { race_time_out_against_hand_over(true); }

TEST(Contention, AnInterruptDoesNotEndABlockedLock) {
  Adapter lock;
  Actor contender;
  const Adapter::Thread thread = contender.run(Adapter::current_thread);
  bool released = false;
  lock.lock();
  contender.start_until_blocked([&] {
    const std::lock_guard held(lock);
    EXPECT_TRUE(released);
    EXPECT_TRUE(Adapter::interrupted());
  });
  thread.interrupt();
  released = true;
  lock.unlock();
  contender.finish();
}

// The sanitizers see a late touch here. states/deflation_test.cpp has a check that needs none.
TEST(Contention, TheLastUserMayDestroyTheLockRightAfterItsUnlock) {
  struct Shared {
    Adapter lock;
    int references = 3;
  };
  std::vector<Shared*> objects(1500);
  for (Shared*& object : objects) object = new Shared;
  std::atomic<std::size_t> destroyed{0};
  run_contending(objects[0]->lock, 3, [&](int) {
    for (std::size_t index = 0; index < objects.size(); ++index) {
      Shared* object = objects[index];
      object->lock.lock();
      if (index % 64 == 0) std::this_thread::yield();
      const bool last = --object->references == 0;
      object->lock.unlock();
      if (!last) continue;
      delete object;
      destroyed.fetch_add(1, std::memory_order_relaxed);
    }
  });
  EXPECT_EQ(destroyed, objects.size());
}

TEST(Contention, ScopedLockTakesTwoLocksInEitherOrder) {
  Adapter a;
  Adapter b;
  int count = 0;
  run_contending(a, 2, [&](int thread) {
    for (int round = 0; round < 1000; ++round) {
      const std::scoped_lock held(thread == 0 ? a : b, thread == 0 ? b : a);
      ++count;
    }
  });
  EXPECT_EQ(count, 2000);
}

}  // namespace
}  // namespace conformance
