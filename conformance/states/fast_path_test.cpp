// The inline fast path runs when it should. One that always gave way to the slow path would pass every other case.
#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "states/inspect.hpp"
#include "support/allocations.hpp"
#include "support/optimised.hpp"

namespace conformance {
namespace {

void hold_nested(const EntryPoint& entry, std::span<Header* const> headers, const Callback<void()>& inside) {
  if (headers.empty()) {
    inside();
  } else {
    entry.hold(*headers.front(), [&] { hold_nested(entry, headers.subspan(1), inside); });
  }
}

// Every way to nest eight holds with each object's holds together: bit n of `pattern` moves on to a new object.
std::vector<Header*> nest_of(std::array<Header, 8>& objects, unsigned pattern) {
  std::vector<Header*> nest;
  for (std::size_t hold = 0, object = 0; hold < objects.size(); object += (pattern >> hold++) & 1) {
    nest.push_back(&objects[object]);
  }
  return nest;
}

void expect_all_fast_locked(const std::vector<Header*>& nest) {
  for (const Header* header : nest) EXPECT_EQ(header->state(), State::fast_locked);
}

TEST(RecursionInLightweight, UpToEightHoldsNeverEnterTheSlowPath) {
  std::array<Header, 8> objects;
  for (std::size_t index = 0; index < objects.size(); index += 2) {
    objects[index].set_payload(max_payload);
    objects[index].identity_hash();
  }
  attach_this_thread();
  EXPECT_EQ(slow_path_entries_during([&] {
              for (unsigned pattern = 0; pattern < 128; ++pattern) {
                const std::vector<Header*> nest = nest_of(objects, pattern);
                const auto check = [&] { expect_all_fast_locked(nest); };
                optimised::hold_all(nest, check);
                for (const EntryPoint& entry : entry_points()) hold_nested(entry, nest, check);
              }
            }),
            0U);
  for (const Header& object : objects) EXPECT_EQ(object.state(), State::unlocked);
  EXPECT_EQ(objects[0].payload(), max_payload);
  EXPECT_EQ(header_bits(objects[1]), 0U);
}

TEST(RecursionInLightweight, TheCounterSeesAFirstLockAndANinthHold) {
  Actor().run([] {
    Header header;
    EXPECT_EQ(slow_path_entries_during([&] { header.lock(); }), 1U);
    EXPECT_EQ(slow_path_entries_during([&] { lock_times(header, 7); }), 0U);
    EXPECT_EQ(slow_path_entries_during([&] { header.lock(); }), 1U);
    EXPECT_EQ(slow_path_entries_during([&] { unlock_times(header, 9); }), 9U);
    EXPECT_EQ(slow_path_entries_during(pass_through(header)), 0U);
  });
}

TEST(RecursionInLightweight, UncontendedLockingAllocatesNothing) {
  Header a;
  Header b;
  attach_this_thread();
  EXPECT_EQ(allocations_during([&] {
              lock_times(a, 4);
              lock_times(b, 4);
              a.identity_hash();
              a.set_payload(1);
              a.notify_all();
              unlock_times(a, 4);
              unlock_times(b, 4);
            }),
            0U);
  EXPECT_EQ(allocations_during([&] { optimised::inflate_and_release_each({&a, 1}); }), 1U);
}

TEST(RecursionInLightweight, ReentryDoesNotTouchTheHeader) {
  const HeaderPage page;
  const Guard held(page.header());
  page.protect(PROT_NONE);
  lock_times(page.header(), 7);
  EXPECT_EQ(page.header().hold_count(), 8U);
  unlock_times(page.header(), 7);
  page.protect(PROT_READ | PROT_WRITE);
}

TEST(RecursionOptimised, LockingKeepsEveryLiveValue) {
  Header outer;
  Header inner;
  for (const std::uint64_t seed : {1ULL, 0xfedc'ba98'7654'3210ULL}) {
    EXPECT_EQ(optimised::churn(outer, inner, seed), optimised::churn_without_locks(seed));
    EXPECT_EQ(header_bits(outer) | header_bits(inner), 0U);
  }
}

TEST(ContentionOptimised, ALoopUnderTheLockSeesAnotherThreadsWrite) {
  Header header;
  int value = 0;
  Actor poller;
  poller.start([&] { optimised::poll_until(header, value, 1); });
  await([&] { return header.state() != State::unlocked; });
  {
    const Guard held(header);
    value = 1;
  }
  poller.finish();
  EXPECT_EQ(header.state(), State::unlocked);
}

TEST(HashInLightweight, ChangesToOtherBitsNeverPushALockOffTheFastPath) {
  Header header;
  attach_this_thread();
  std::atomic<int> stop{0};
  Actor writer;
  writer.start([&] {
    for (std::uint32_t payload = 1; stop == 0; ++payload) header.set_payload(payload % max_payload + 1);
  });
  await([&] { return header.payload() != 0; });
  EXPECT_EQ(slow_path_entries_during([&] {
              for (int round = 0; round < 20'000; ++round) const Guard held(header);
            }),
            0U);
  stop = 1;
}

TEST(ModesPort, IsTheOneThatTheTargetNames) { EXPECT_STREQ(fastlock_internal::port_name, FASTLOCK_TEST_PORT); }

}  // namespace
}  // namespace conformance
