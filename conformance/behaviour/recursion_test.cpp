// A thread may take a lock again, hold many locks, and release them in any order.
#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "adapters/adapter.hpp"
#include "support/lock_checks.hpp"

namespace conformance {
namespace {

void expect_held_until_the_last_unlock(Adapter& lock, Actor& other, std::size_t depth) {
  SCOPED_TRACE(testing::Message() << "depth " << depth);
  lock_times(lock, depth);
  EXPECT_EQ(lock.hold_count(), depth);
  EXPECT_EQ(other.run([&] { return lock.hold_count(); }), 0U);
  unlock_times(lock, depth - 1);
  EXPECT_EQ(lock.hold_count(), 1U);
  EXPECT_FALSE(is_free_for(other, lock));
  lock.unlock();
  EXPECT_EQ(lock.hold_count(), 0U);
  EXPECT_TRUE(is_free_for(other, lock));
}

TEST(Recursion, IsHeldUntilTheLastUnlockAtEveryDepthTo100000) {
  Adapter lock;
  Actor other;
  for (std::size_t depth = 1; depth <= 18; ++depth) expect_held_until_the_last_unlock(lock, other, depth);
  for (const std::size_t depth : {256U, 257U, 100'000U}) expect_held_until_the_last_unlock(lock, other, depth);
}

TEST(Recursion, EveryWayToLockAddsAHold) {
  Adapter lock;
  Actor other;
  for (std::size_t round = 0; round < 3; ++round) {
    lock.lock();
    ASSERT_TRUE(lock.try_lock());
    ASSERT_TRUE(lock.try_lock_for(0ns));
    ASSERT_TRUE(lock.try_lock_until(Clock::time_point::min()));
    EXPECT_EQ(lock.hold_count(), 4 * (round + 1));
  }
  unlock_times(lock, 12);
  EXPECT_TRUE(is_free_for(other, lock));
}

TEST(Recursion, ReentersALockThatIsNotTheNewest) {
  Adapter a;
  Adapter b;
  Actor other;
  a.lock();
  b.lock();
  a.lock();
  EXPECT_EQ(a.hold_count(), 2U);
  EXPECT_EQ(b.hold_count(), 1U);
  a.unlock();
  b.unlock();
  EXPECT_FALSE(is_free_for(other, a));
  EXPECT_TRUE(is_free_for(other, b));
  a.unlock();
  EXPECT_TRUE(is_free_for(other, a));
}

TEST(Recursion, HoldsManyLocksAtOnce) {
  std::array<Adapter, 40> locks;
  Actor other;
  const auto depth_of = [](std::size_t index) { return index % 3 + 1; };
  for (std::size_t index = 0; index < locks.size(); ++index) lock_times(locks[index], depth_of(index));
  for (std::size_t index = locks.size(); index-- > 0;) {
    EXPECT_EQ(locks[index].hold_count(), depth_of(index));
    EXPECT_FALSE(is_free_for(other, locks[index]));
    unlock_times(locks[index], depth_of(index));
    EXPECT_TRUE(is_free_for(other, locks[index]));
  }
}

// Takes locks[holds[0]], locks[holds[1]] and so on, and releases holds[order[0]], holds[order[1]] and so on.
void expect_release_order_works(const std::vector<std::size_t>& holds, const std::vector<std::size_t>& order) {
  std::vector<Adapter> locks(*std::ranges::max_element(holds) + 1);
  std::vector<std::size_t> counts(locks.size());
  for (const std::size_t index : holds) {
    locks[index].lock();
    ++counts[index];
  }
  for (const std::size_t step : order) {
    locks[holds[step]].unlock();
    --counts[holds[step]];
    for (std::size_t index = 0; index < locks.size(); ++index) {
      ASSERT_EQ(locks[index].hold_count(), counts[index]) << "release order " << testing::PrintToString(order);
    }
  }
  // A lock that has only been forgotten, and not released, blocks here.
  for (Adapter& lock : locks) pass_through(lock)();
}

TEST(Recursion, ReleasesFiveHoldsInEveryOrder) {
  std::vector<std::size_t> order{0, 1, 2, 3, 4};
  do {
    expect_release_order_works({0, 1, 1, 2, 3}, order);
    expect_release_order_works({0, 1, 0, 2, 1}, order);
  } while (std::ranges::next_permutation(order).found && !HasFailure());
}

TEST(Recursion, ReleasesManyHoldsInRandomOrders) {
  std::mt19937 random(1);
  std::vector<std::size_t> order(24);
  std::iota(order.begin(), order.end(), 0U);
  for (int round = 0; round < 20 && !HasFailure(); ++round) {
    std::vector<std::size_t> holds(order.size());
    std::ranges::generate(holds, [&] { return random() % 12; });
    std::ranges::shuffle(order, random);
    expect_release_order_works(holds, order);
  }
}

TEST(Recursion, PassesHandOverHandAlongAChain) {
  std::array<Adapter, 20> chain;
  Actor other;
  chain[0].lock();
  for (std::size_t index = 1; index < chain.size(); ++index) {
    chain[index].lock();
    chain[index - 1].unlock();
    EXPECT_TRUE(is_free_for(other, chain[index - 1]));
    EXPECT_FALSE(is_free_for(other, chain[index]));
  }
  chain.back().unlock();
}

void lock_deeper_then_throw(Adapter& first, Adapter& second, int depth) {
  const std::lock_guard held(first);
  if (depth == 0) throw std::runtime_error("unwind");
  lock_deeper_then_throw(second, first, depth - 1);
}

TEST(Recursion, UnwindingReleasesEveryHold) {
  Adapter a;
  Adapter b;
  Actor other;
  a.lock();
  EXPECT_THROW(lock_deeper_then_throw(a, a, 3), std::runtime_error);
  EXPECT_THROW(lock_deeper_then_throw(a, b, 30), std::runtime_error);
  EXPECT_EQ(a.hold_count(), 1U);
  a.unlock();
  EXPECT_TRUE(is_free_for(other, a));
  EXPECT_TRUE(is_free_for(other, b));
}

TEST(Recursion, CountSurvivesAContender) {
  Adapter lock;
  Actor contender;
  lock_times(lock, 3);
  contender.start_until_blocked(pass_through(lock));
  EXPECT_EQ(lock.hold_count(), 3U);
  lock_times(lock, 10);
  EXPECT_EQ(lock.hold_count(), 13U);
  unlock_times(lock, 12);
  EXPECT_EQ(lock.hold_count(), 1U);
  EXPECT_FALSE(contender.is_done());
  lock.unlock();
}

TEST(Recursion, CountSurvivesAWait) {
  Adapter lock;
  Actor waiter;
  for (const std::size_t depth : {1U, 2U, 8U, 9U, 1000U}) {
    waiter.start_until_blocked([&] {
      lock_times(lock, depth);
      lock.wait();
      EXPECT_EQ(lock.hold_count(), depth);
      unlock_times(lock, depth);
    });
    lock_times(lock, 5);
    EXPECT_EQ(lock.hold_count(), 5U);
    lock.notify_one();
    unlock_times(lock, 5);
    waiter.finish();
  }
}

}  // namespace
}  // namespace conformance
