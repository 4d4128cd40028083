// What monitors cost, and what happens when there is no memory for one.
#include <array>
#include <memory>
#include <vector>

#include <fastlock/fastlock.h>

#include "states/inspect.hpp"
#include "support/allocations.hpp"
#include "support/child.hpp"
#include "support/optimised.hpp"

namespace conformance {
namespace {

TEST(DeflationMemory, AMillionInflatedObjectsLeaveNothingBehind) {
  std::vector<Header> objects(1'000'000);
  attach_this_thread();
  const fastlock::Stats before = fastlock::stats();
  const std::int64_t bytes = live_bytes();
  optimised::inflate_and_release_each(objects);
  EXPECT_EQ(live_bytes(), bytes);
  const fastlock::Stats after = fastlock::stats();
  EXPECT_EQ(after.inflations.total() - before.inflations.total(), objects.size());
  EXPECT_EQ(after.deflations - before.deflations, objects.size());
  EXPECT_EQ(after.live_monitors, before.live_monitors);
}

TEST(DeflationMemory, TheSideTableGivesBackWhatItGrewBy) {
  std::vector<Header> objects(10'000);
  attach_this_thread();
  const std::size_t monitors = fastlock::stats().live_monitors;
  const std::int64_t bytes = live_bytes();
  for (Header& object : objects) object.lock();
  EXPECT_EQ(fastlock::stats().live_monitors - monitors, objects.size() - by_mode(8U, 0U, 0U));
  EXPECT_LE(live_bytes() - bytes, 192 * std::ssize(objects));
  for (Header& object : objects) object.unlock();
  // A monitor that an earlier case of this process has left keeps its own bucket's table.
  EXPECT_LE(live_bytes() - bytes, static_cast<std::int64_t>(monitors) * 16'384);
}

TEST(DeflationMemory, EndedThreadsLeaveNothingBehind) {
  Header header;
  const auto lock_on_a_new_thread = [&] { Actor().run([&] { const Guard held(header); }); };
  lock_on_a_new_thread();
  const std::int64_t bytes = live_bytes();
  for (int round = 0; round < 20; ++round) lock_on_a_new_thread();
  EXPECT_EQ(live_bytes(), bytes);
}

// The operation must throw, and leave the header and the caller's holds as they were.
void expect_clean_failure(Header& header, const Callback<void()>& operation) {
  const std::uint64_t bits = header_bits(header);
  const std::size_t holds = header.hold_count();
  EXPECT_EQ(inflations_during([&] { EXPECT_TRUE(runs_out_of_memory(operation)); }), "");
  EXPECT_EQ(header_bits(header), bits);
  EXPECT_EQ(header.hold_count(), holds);
}

TEST(InflationOutOfMemory, AThreadsFirstLockFailsCleanly) {
  Header header;
  // More threads than have ever ended, so that one of them finds no spare record.
  std::vector<std::unique_ptr<Actor>> threads;
  for (bool failed = false; !failed;) {
    ASSERT_LT(threads.size(), 200U);
    threads.push_back(std::make_unique<Actor>());
    failed = threads.back()->run([] { return runs_out_of_memory(fastlock::ThreadHandle::current); });
  }
  threads.back()->run([&] {
    expect_clean_failure(header, [&] { header.lock(); });
    pass_through(header)();
  });
}

TEST(InflationOutOfMemoryInLightweightOrLegacy, AContenderFailsAndTheHolderCarriesOn) {
  Header header(7);
  Actor other;
  {
    const Guard held(header);
    other.run([&] {
      attach_this_thread();
      expect_clean_failure(header, [&] { header.lock(); });
      expect_clean_failure(header, [&] { const Guard never(header); });
      expect_clean_failure(header, [&] { EXPECT_FALSE(header.try_lock_for(long_time)); });
    });
  }
  EXPECT_TRUE(is_free_for(other, header));
}

TEST(InflationOutOfMemoryInLightweightOrLegacy, WaitAndReentryKeepEveryHold) {
  Header header(7);
  Header newer;
  const Guard outer(header);
  const Guard inner(header);
  const Guard other(newer);
  expect_clean_failure(header, [&] { header.wait(); });
  expect_clean_failure(header, [&] { header.lock(); });
  EXPECT_EQ(newer.hold_count(), 1U);
}

TEST(InflationOutOfMemoryInLightweight, OverflowKeepsEveryHold) {
  Header full;
  Header ninth;
  lock_times(full, 8);
  expect_clean_failure(full, [&] { full.lock(); });
  expect_clean_failure(full, [&] { ninth.lock(); });
  expect_clean_failure(ninth, [&] { EXPECT_FALSE(ninth.try_lock()); });
  unlock_times(full, 8);
  EXPECT_EQ(full.state(), State::unlocked);
}

TEST(InflationOutOfMemoryInLegacyOrHeavy, ABareLockLeavesTheHeaderUnlocked) {
  Header header(7);
  attach_this_thread();
  expect_clean_failure(header, [&] { header.lock(); });
  expect_clean_failure(header, [&] { EXPECT_FALSE(header.try_lock()); });
  EXPECT_FALSE(runs_out_of_memory(
      [&] { EXPECT_EQ(fastlock_lock(reinterpret_cast<fastlock_header*>(&header)), FASTLOCK_OUT_OF_MEMORY); }));
  pass_through(header)();
}

TEST(InflationOutOfMemoryInLegacy, WritingADisplacedHeaderFailsButReadingDoesNot) {
  Header header(7);
  const Guard held(header);
  expect_clean_failure(header, [&] { header.identity_hash(); });
  expect_clean_failure(header, [&] { header.set_payload(8); });
  EXPECT_FALSE(runs_out_of_memory([&] { EXPECT_EQ(header.payload(), 7U); }));
}

TEST(InflationOutOfMemoryInLegacy, AnUnlockThatNeedsAMonitorAborts) {
  Header header;
  const Guard held(header);
  expect_abort([&] { runs_out_of_memory([&] { header.unlock(); }); }, "out of memory while unlocking");
}

TEST(InflationOutOfMemory, ASideTableThatCannotGrowStillWorks) {
  std::vector<Header> objects(2000);
  attach_this_thread();
  for (Header& object : objects) EXPECT_FALSE(runs_out_of_memory([&] { object.lock(); }, 1));
  for (Header& object : objects) {
    EXPECT_EQ(object.hold_count(), 1U);
    object.unlock();
  }
}

TEST(InflationOutOfMemoryInLightweightOrHeavy, UnlockNeverAllocates) {
  std::array<Header, 12> objects;
  Actor contender;
  for (Header& object : objects) lock_times(object, 2);
  contender.start_until_blocked(pass_through(objects[10]));
  EXPECT_EQ(allocations_during([&] {
              for (Header& object : objects) unlock_times(object, 2);
            }),
            0U);
}

}  // namespace
}  // namespace conformance
