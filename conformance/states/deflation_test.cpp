// A monitor goes when its last user does, and no sooner. Most cases hold one thread inside a window of the protocol.
#include <atomic>
#include <memory>
#include <new>
#include <vector>

#include "states/inspect.hpp"
#include "support/futex_watch.hpp"

namespace conformance {
namespace {

void expect_deflated(Header& header) {
  EXPECT_EQ(header.state(), State::unlocked);
  EXPECT_EQ(monitor_owner(header), Owner::no_monitor);
}

TEST(Deflation, ComesWithTheLastUnlock) {
  Header header;
  lock_times(header, 2);
  header.wait_for(0s);
  const std::uint64_t before = fastlock::stats().deflations;
  header.unlock();
  EXPECT_EQ(monitor_owner(header), Owner::named);
  header.unlock();
  expect_deflated(header);
  EXPECT_EQ(fastlock::stats().deflations, before + 1);
  const Guard again(header);
  EXPECT_EQ(header.state(), guarded_state());
}

TEST(Deflation, WaitsForAThreadThatIsEntering) {
  Header header;
  Actor successor;
  stop_in_hand_over(header, successor, pass_through(header));
  EXPECT_EQ(monitor_owner(header), Owner::nobody);
  EXPECT_EQ(header.state(), by_mode(State::unlocked, State::inflated, State::inflated));
  EXPECT_EQ(slow_path_entries_during(pass_through(header)), by_mode(0U, 2U, 2U));
  EXPECT_EQ(monitor_owner(header), Owner::nobody);
  successor.resume();
  successor.finish();
  expect_deflated(header);
}

TEST(Deflation, ASuccessorThatIsOvertakenBlocksAgain) {
  Header header;
  Actor successor;
  stop_in_hand_over(header, successor, pass_through(header));
  header.lock();
  EXPECT_EQ(header.state(), bare_state());
  successor.resume_until_blocked();
  EXPECT_EQ(monitor_owner(header), by_mode(Owner::anonymous, Owner::named, Owner::named));
  header.unlock();
  successor.finish();
  expect_deflated(header);
}

TEST(Deflation, AThreadThatOvertakesMayWaitOnTheOldMonitor) {
  Header header;
  Actor successor;
  Actor waiter;
  stop_in_hand_over(header, successor, [&] {
    const Guard held(header);
    header.notify_one();
  });
  EXPECT_EQ(inflations_during([&] {
              waiter.start_until_blocked([&] {
                const Guard held(header);
                header.wait();
              });
            }),
            "");
  successor.resume();
  waiter.finish();
  successor.finish();
  expect_deflated(header);
}

TEST(Deflation, ATimeOutLeavesTheMonitorToItsAnonymousOwner) {
  Header header;
  Clock::time_point deadline;
  Actor timed;
  {
    const Guard held(header);
    stop_at_time_out(timed, deadline, [&](Clock::time_point when) { return header.try_lock_until(when); });
    timed.resume();
    timed.finish();
    EXPECT_EQ(monitor_owner(header), by_mode(Owner::anonymous, Owner::anonymous, Owner::named));
    EXPECT_FALSE(is_free_for(timed, header));
  }
  expect_deflated(header);
}

TEST(Deflation, ATimedOutThreadTakesALockThatWasLeftToIt) {
  Header header;
  Clock::time_point deadline;
  Actor timed;
  {
    const Guard held(header);
    stop_at_time_out(timed, deadline, [&](Clock::time_point when) { return header.try_lock_until(when); });
  }
  EXPECT_EQ(monitor_owner(header), Owner::nobody);
  timed.resume();
  timed.run([&] {
    EXPECT_EQ(header.hold_count(), 1U);
    header.unlock();
  });
  expect_deflated(header);
}

TEST(Deflation, WaitsForAWaiterAndKeepsItsHeaderInflated) {
  Header header;
  Actor waiter;
  waiter.start_until_blocked([&] {
    const Guard held(header);
    header.wait();
  });
  pass_through(header)();
  EXPECT_EQ(header.state(), State::inflated);
  EXPECT_EQ(monitor_owner(header), Owner::nobody);
  waiter.stop_on_waking();
  {
    const Guard held(header);
    header.notify_one();
  }
  waiter.await_stop();
  EXPECT_EQ(monitor_owner(header), Owner::nobody);
  waiter.resume();
  waiter.finish();
  expect_deflated(header);
}

TEST(Deflation, KeepsAHashAndAPayloadWrittenDuringTheHandOver) {
  Header header;
  Actor successor;
  stop_in_hand_over(header, successor, pass_through(header));
  std::uint32_t hash = 0;
  EXPECT_EQ(inflations_during([&] {
              hash = header.identity_hash();
              header.set_payload(9);
            }),
            "");
  successor.resume();
  successor.finish();
  expect_deflated(header);
  EXPECT_EQ(header.identity_hash(), hash);
  EXPECT_EQ(header.payload(), 9U);
}

TEST(Deflation, ANewObjectAtTheSameAddressInheritsNothing) {
  Header header(1);
  Actor waiter;
  for (std::uint32_t payload = 2; payload < 6; ++payload) {
    waiter.start_until_blocked([&] {
      lock_times(header, payload);
      header.wait();
      unlock_times(header, payload);
    });
    header.lock();
    EXPECT_EQ(header.hold_count(), 1U);
    header.identity_hash();
    header.notify_all();
    header.notify_all();
    header.unlock();
    waiter.finish();

    new (&header) Header(payload);
    expect_deflated(header);
    EXPECT_EQ(header_bits(header), payload << 8);
    EXPECT_EQ(waiter.run([&] { return header.hold_count(); }), 0U);
  }
}

TEST(Deflation, MonitorsPassBetweenObjectsUnderEveryKindOfEntry) {
  struct Object {
    Header header;
    int count = 0;
  };
  std::vector<Object> objects(3);
  std::atomic<int> entries{0};
  const std::uint64_t before = fastlock::stats().deflations;
  run_together(4, [&](int thread) {
    for (std::size_t round = 0; round < 1500; ++round) {
      Object& object = objects[round % objects.size()];
      if (!object.header.try_lock_for(thread < 2 ? long_time : std::chrono::microseconds(round % 20))) continue;
      object.header.wait_for(0s);
      ++object.count;
      entries.fetch_add(1, std::memory_order_relaxed);
      object.header.unlock();
    }
  });
  EXPECT_EQ(objects[0].count + objects[1].count + objects[2].count, entries);
  EXPECT_GE(fastlock::stats().deflations - before, objects.size());
  for (Object& object : objects) expect_deflated(object.header);
}

// The unlocking thread is held at its wake-up call, while the woken one destroys the object and ends.
TEST(Deflation, UnlockTouchesNeitherTheObjectNorTheThreadThatItHasWoken) {
  const HeaderPage page;
  auto successor = std::make_unique<Actor>();
  std::atomic<int> asleep{0};
  page.header().lock();
  successor->start([&] {
    // Only a thread that is in the kernel gets a wake-up call, and the lock's own park comes after before_block.
    FutexWatch{.before_wait = [&](bool) { asleep = Actor::has_blocked() ? 1 : 0; }}.during(pass_through(page.header()));
    page.protect(PROT_NONE);
  });
  await([&] { return asleep != 0; });
  FutexWatch{.after_wake = [&] { successor.reset(); }}.during([&] { page.header().unlock(); });
  EXPECT_EQ(successor, nullptr);
}

}  // namespace
}  // namespace conformance
