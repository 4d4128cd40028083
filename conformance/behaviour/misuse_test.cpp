// Unlock, wait and notify by a thread that is not the owner throw, and change nothing.
#include <mutex>

#include "adapters/adapter.hpp"
#include "support/lock_checks.hpp"

namespace conformance {
namespace {

void expect_each_misuse_refused(Adapter& lock) {
  EXPECT_THROW(lock.unlock(), Adapter::NotOwner);
  EXPECT_EQ(lock.hold_count(), 0U);
  if (!Adapter::supports(Features::wait)) return;
  EXPECT_THROW(lock.wait(), Adapter::NotOwner);
  EXPECT_THROW(lock.wait_for(0ns), Adapter::NotOwner);
  EXPECT_THROW(lock.notify_one(), Adapter::NotOwner);
  EXPECT_THROW(lock.notify_all(), Adapter::NotOwner);
  EXPECT_EQ(lock.hold_count(), 0U);
}

// By a new thread, and then by one that holds some other lock.
void expect_strangers_refused(Adapter& lock) {
  Actor().run([&] {
    expect_each_misuse_refused(lock);
    Adapter own;
    const std::lock_guard held(own);
    expect_each_misuse_refused(lock);
    EXPECT_EQ(own.hold_count(), 1U);
  });
}

TEST(Misuse, OfALockThatNobodyHolds) {
  Adapter lock;
  Actor other;
  expect_strangers_refused(lock);
  EXPECT_TRUE(is_free_for(other, lock));
}

TEST(Misuse, AfterTheLastUnlock) {
  Adapter lock;
  Actor other;
  for (const std::size_t depth : {up_to(1), up_to(8), up_to(9)}) {
    lock_times(lock, depth);
    unlock_times(lock, depth);
    expect_each_misuse_refused(lock);
    EXPECT_TRUE(is_free_for(other, lock));
  }
}

TEST(Misuse, OfALockThatAnotherThreadHolds) {
  Adapter lock;
  Actor other;
  for (const std::size_t depth : {up_to(1), up_to(2), up_to(9)}) {
    lock_times(lock, depth);
    expect_strangers_refused(lock);
    EXPECT_EQ(lock.hold_count(), depth);
    EXPECT_FALSE(is_free_for(other, lock));
    unlock_times(lock, depth);
  }
}

TEST(Misuse, OfAContendedLockLetsNobodyIn) {
  Adapter lock;
  Actor contender;
  lock.lock();
  contender.start_until_blocked(pass_through(lock));
  expect_strangers_refused(lock);
  EXPECT_FALSE(contender.is_done());
  EXPECT_EQ(lock.hold_count(), 1U);
  lock.unlock();
}

TEST(Misuse, DuringAHandOver) {
  Adapter lock;
  Actor contender;
  stop_in_hand_over(lock, contender, pass_through(lock));
  expect_each_misuse_refused(lock);
  expect_strangers_refused(lock);
}

TEST(Misuse, OfALockWithAWaiterWakesNobody) {
  Adapter lock;
  Actor waiter;
  bool notified = false;
  waiter.start_until_blocked([&] {
    const std::lock_guard held(lock);
    lock.wait();
    EXPECT_TRUE(notified);
  });
  expect_strangers_refused(lock);
  lock.lock();
  expect_strangers_refused(lock);
  notified = true;
  lock.notify_one();
  lock.unlock();
  waiter.finish();
}

TEST(Misuse, ComesBeforeAnInterruptAndKeepsItsFlag) {
  Adapter lock;
  Adapter::current_thread().interrupt();
  expect_each_misuse_refused(lock);
  EXPECT_TRUE(Adapter::interrupted());
}

}  // namespace
}  // namespace conformance
