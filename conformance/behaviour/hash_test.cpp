// An identity hash has 31 bits, is never 0, and never changes.
#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "adapters/adapter.hpp"
#include "support/lock_checks.hpp"

namespace conformance {
namespace {

constexpr int lock_states = 7;

// Calls look() in each of them.
void walk_through_lock_states(Adapter& lock, Actor& other, const Callback<void()>& look) {
  look();
  lock.lock();
  look();
  lock_times(lock, up_to(11) - 1);
  look();
  unlock_times(lock, up_to(11));

  lock.lock();
  other.start_until_blocked(pass_through(lock));
  look();
  lock.unlock();

  other.start_until_blocked([&] {
    const std::lock_guard held(lock);
    lock.wait();
  });
  look();
  lock.lock();
  lock.notify_one();
  look();
  lock.unlock();
  other.finish();
  look();
}

void expect_stable_from_each_state(const Callback<std::uint32_t(Adapter&)>& hash_of) {
  Actor other;
  for (int first = 0; first < lock_states; ++first) {
    SCOPED_TRACE(testing::Message() << "first hashed in state " << first);
    Adapter lock;
    std::uint32_t hash = 0;
    int state = 0;
    walk_through_lock_states(lock, other, [&] {
      if (state++ < first) return;
      if (hash == 0) hash = hash_of(lock);
      EXPECT_EQ(hash_of(lock), hash);
    });
    walk_through_lock_states(lock, other, [&] { EXPECT_EQ(hash_of(lock), hash); });
    EXPECT_EQ(state, lock_states);
    EXPECT_GT(hash, 0U);
    EXPECT_LT(hash, 1U << 31);
  }
}

TEST(Hash, IsStableWhicheverStateTheOwnerFirstAsksIn) {
  expect_stable_from_each_state([](Adapter& lock) { return lock.identity_hash(); });
}

TEST(Hash, IsStableWhicheverStateAnotherThreadFirstAsksIn) {
  Actor hasher;
  expect_stable_from_each_state([&](Adapter& lock) { return hasher.run([&] { return lock.identity_hash(); }); });
}

TEST(Hash, DoesNotChangeWhoHoldsTheLock) {
  Adapter lock;
  Actor other;
  lock_times(lock, up_to(2));
  other.run([&] { return lock.identity_hash(); });
  EXPECT_EQ(lock.hold_count(), up_to(2));
  EXPECT_FALSE(is_free_for(other, lock));
  unlock_times(lock, up_to(2));
  EXPECT_TRUE(is_free_for(other, lock));
}

TEST(Hash, RacingFirstHashesAgree) {
  std::vector<Adapter> locks(4000);
  std::array<std::vector<std::uint32_t>, 4> seen;
  // Every thread keeps to the object that the fastest one has reached.
  std::atomic<std::size_t> front{0};
  run_together(4, [&](int thread) {
    auto& hashes = seen[static_cast<std::size_t>(thread)];
    hashes.resize(locks.size());
    for (std::size_t index = 0; index < locks.size(); index = front.load(std::memory_order_relaxed)) {
      hashes[index] = locks[index].identity_hash();
      front.compare_exchange_strong(index, index + 1, std::memory_order_relaxed);
    }
  });
  for (const auto& hashes : seen) {
    for (std::size_t index = 0; index < locks.size(); ++index) {
      ASSERT_TRUE(hashes[index] == 0 || hashes[index] == locks[index].identity_hash()) << "object " << index;
    }
  }
}

TEST(Hash, SurvivesARaceWithLockingAndLosesNoUpdate) {
  struct Object {
    Adapter lock;
    int count = 0;
    std::uint32_t hash = 0;
  };
  std::vector<Object> objects(1500);
  run_contending(objects[0].lock, 3, [&](int thread) {
    for (Object& object : objects) {
      if (thread == 0) object.hash = object.lock.identity_hash();
      const std::lock_guard held(object.lock);
      ++object.count;
      if (thread == 1 && Adapter::supports(Features::wait)) object.lock.wait_for(0ns);
    }
  });
  for (Object& object : objects) {
    ASSERT_EQ(object.lock.identity_hash(), object.hash);
    ASSERT_EQ(object.count, 3);
  }
}

// Pearson's statistic for eight bits of the hashes. It has mean 255 and deviation 23 if they are uniform.
double chi_square(const std::vector<std::uint32_t>& hashes, int shift) {
  std::array<double, 256> counts{};
  for (const std::uint32_t hash : hashes) ++counts[(hash >> shift) & 0xff];
  const double expected = static_cast<double>(hashes.size()) / 256;
  double sum = 0;
  for (const double count : counts) sum += (count - expected) * (count - expected) / expected;
  return sum;
}

TEST(Hash, IsSpreadOverAll31BitsAndAcrossThreads) {
  // One address for all, so that a hash of the address fails.
  std::vector<std::uint32_t> hashes;
  for (int thread = 0; thread < 4; ++thread) {
    Actor().run([&] {
      for (int count = 0; count < 2000; ++count) hashes.push_back(Adapter().identity_hash());
    });
  }
  for (const int shift : {0, 8, 16, 23}) EXPECT_LT(chi_square(hashes, shift), 450) << "bits from " << shift;
  std::ranges::sort(hashes);
  EXPECT_GT(hashes.front(), 0U);
  EXPECT_LT(hashes.back(), 1U << 31);
  // 8,000 random values have 0.015 equal pairs on average.
  EXPECT_LE(std::ranges::unique(hashes).size(), 4U);
}

}  // namespace
}  // namespace conformance
