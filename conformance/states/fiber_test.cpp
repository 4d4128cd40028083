// Fibers as owners. The behavioural cases run on fibers too, so these are about what only a fiber can do.
#include <algorithm>
#include <array>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "states/inspect.hpp"
#include "support/allocations.hpp"
#include "support/child.hpp"
#include "support/test_fiber.hpp"

namespace conformance {
namespace {

using fastlock::Fiber;

std::string refusal_of(const Callback<void()>& call) {
  try {
    call();
  } catch (const std::logic_error& error) {
    return error.what();
  }
  return "";
}

void run_to_its_end(TestFiber& fiber) {
  do fiber.await_unpark();
  while (!fiber.resume_on_new_thread());
}

std::string title_of(TestFiber& fiber) { return "fiber " + std::to_string(fiber.owner().handle().id()); }

std::string address_text(const Header& header) { return (std::ostringstream() << &header).str(); }

TEST(ContentionFiberInLightweightOrHeavy, TwoOnOneThreadExcludeEachOtherAndTheirCarrier) {
  Header header;
  Header carriers;
  TestFiber first;
  TestFiber second;
  const Guard held(carriers);
  ASSERT_TRUE(first.start([&] {
    lock_times(header, 2);
    EXPECT_FALSE(carriers.try_lock());
    EXPECT_THROW(carriers.unlock(), fastlock::IllegalMonitorState);
  }));
  EXPECT_EQ(carriers.hold_count(), 1U);
  EXPECT_EQ(header.hold_count(), 0U);
  EXPECT_FALSE(header.try_lock());
  EXPECT_THROW(header.notify_one(), fastlock::IllegalMonitorState);
  EXPECT_FALSE(second.start(pass_through(header))) << "it parks, and this thread goes on";
  ASSERT_TRUE(first.start([&] { unlock_times(header, 2); }));
  second.await_unpark();
  EXPECT_TRUE(second.resume());
}

TEST(RecursionFiberInLightweightOrHeavy, KeepsEveryHoldOnAnotherThreadWithoutInflating) {
  for (const std::size_t count : {1U, 7U, 8U, 9U, 20U}) {
    std::vector<Header> headers(count);
    BlockingParker parker;
    Fiber fiber(parker);
    Actor().run([&] {
      const Mounted mounted(fiber);
      for (Header& header : headers) header.lock();
    });
    const Mounted mounted(fiber);
    EXPECT_EQ(headers.back().state(), bare_state());
    for (Header& header : headers) EXPECT_EQ(header.hold_count(), 1U);
    for (Header& header : headers) header.unlock();
    for (Header& header : headers) EXPECT_EQ(header.state(), State::unlocked);
  }
}

TEST(ModesFiberInLightweight, ASwitchAllocatesNothingAndTheFastPathServesItsHolds) {
  Header header;
  BlockingParker parker;
  Fiber fiber(parker);
  attach_this_thread();
  const auto lock_and_unlock = [&] {
    for (const auto step : {&Header::lock, &Header::lock, &Header::unlock, &Header::unlock}) {
      const Mounted mounted(fiber);
      (header.*step)();
    }
  };
  EXPECT_EQ(slow_path_entries_during(lock_and_unlock), 0U);
  EXPECT_EQ(allocations_during(lock_and_unlock), 0U);
}

TEST(WaitFiberInLightweightOrHeavy, AnInterruptIsTheFibersAndNotItsCarriers) {
  Header header;
  TestFiber fiber;
  fastlock::ThreadHandle::current().interrupt();
  EXPECT_FALSE(fiber.start([&] {
    EXPECT_EQ(fastlock::ThreadHandle::current(), fiber.owner().handle());
    const Guard held(header);
    EXPECT_THROW(header.wait(), fastlock::Interrupted);
  }));
  EXPECT_TRUE(fastlock::interrupted());
  fiber.owner().handle().interrupt();
  EXPECT_FALSE(fastlock::interrupted());
  run_to_its_end(fiber);
}

TEST(WaitFiberInLightweightOrHeavy, ATimeOutOnTheSystemClockIsNeverEarlyThoughParksReturnForNoReason) {
  Header header;
  TestFiber fiber;
  const auto deadline = std::chrono::system_clock::now() + 20ms;
  const auto wait = [&] {
    const Guard held(header);
    EXPECT_EQ(header.wait_until(deadline), std::cv_status::timeout);
    EXPECT_GE(std::chrono::system_clock::now(), deadline);
  };
  if (!fiber.start(wait) && !fiber.resume() && !fiber.resume()) run_to_its_end(fiber);
}

TEST(HashFiberInLightweightOrHeavy, AFiberThatMovesDoesNotRepeatItsHashes) {
  std::array<Header, 2> headers;
  BlockingParker parker;
  Fiber fiber(parker);
  for (Header& header : headers) {
    Actor().run([&] {
      const Mounted mounted(fiber);
      header.identity_hash();
    });
  }
  EXPECT_NE(headers[0].identity_hash(), headers[1].identity_hash());
}

TEST(ModesFiberInLightweightOrHeavy, ACollectorMovesWhatParkedIdleAndMountedFibersAndTheirCarrierHold) {
  std::array<HeaderPage, 4> from;
  std::array<HeaderPage, 4> to;
  TestFiber idle;
  TestFiber parked;
  TestFiber running;
  from[0].header().lock();
  idle.start([&] { from[1].header().lock(); });
  EXPECT_FALSE(parked.start([&] {
    from[2].header().lock();
    from[1].header().lock();
    for (const std::size_t index : {1U, 2U}) to.at(index).header().unlock();
  }));
  running.start([&] {
    from[3].header().lock();
    for (std::size_t index = 0; index < from.size(); ++index) {
      forge_header(to.at(index).header(), header_bits(from.at(index).header()));
      from.at(index).protect(PROT_NONE);
    }
    fastlock::visit_roots([&](Header* root) {
      for (std::size_t index = 0; index < from.size(); ++index) {
        if (root == &from.at(index).header()) return &to.at(index).header();
      }
      return root;
    });
    to[3].header().unlock();
  });
  idle.start([&] { to[1].header().unlock(); });
  run_to_its_end(parked);
  to[0].header().unlock();
  for (const HeaderPage& page : to) EXPECT_EQ(page.header().state(), State::unlocked);
}

TEST(ModesFiberInLightweightOrHeavy, ADumpNamesFibersAndTheirDeadlock) {
  // The child ends with the fibers still parked.
  in_forked_child([] {
    static std::array<Header, 4> locks;
    auto* fibers = new TestFiber[3];
    for (const std::size_t index : {0U, 1U}) fibers[index].start([&] { locks.at(index).lock(); });
    for (const std::size_t index : {0U, 1U}) fibers[index].start([index] { locks.at(1 - index).lock(); });
    const Guard carriers(locks[2]);
    const Mounted mounted(fibers[2].owner());
    const Guard running(locks[3]);
    const std::string dump = to_string(fastlock::thread_dump());
    for (const std::string& part : {
             title_of(fibers[0]) + ": blocked on " + address_text(locks[1]) + ", held by " + title_of(fibers[1]) +
                 "\n  holds " + address_text(locks[0]) + "\n",
             "): running (approximate)\n  holds " + address_text(locks[2]) + "\n",
             title_of(fibers[2]) + ": running\n  holds " + address_text(locks[3]) + "\n",
             "deadlock:\n  " + title_of(fibers[0]) + " needs " + address_text(locks[1]) + ", held by " +
                 title_of(fibers[1]),
         }) {
      EXPECT_NE(dump.find(part), std::string::npos) << part << "\nis not in\n" << dump;
    }
  });
}

TEST(ModesFiberInLightweightOrHeavy, ADumpHasTheHoldsOfOneWhoseParkBlocksItsCarrier) {
  Header held;
  Header wanted;
  BlockingParker parker;
  Fiber fiber(parker);
  Actor carrier;
  wanted.lock();
  carrier.start([&] {
    const Mounted mounted(fiber);
    const Guard outer(held);
    const Guard inner(wanted);
  });
  fastlock::ThreadDump::Thread row;
  await([&] {
    const auto rows = fastlock::thread_dump().threads;
    row = *std::ranges::find(rows, fiber.handle().id(), &fastlock::ThreadDump::Thread::id);
    return !row.approximate;
  });
  EXPECT_TRUE(row.is_fiber && row.object == &wanted && row.holds.size() == 1 && row.holds[0].object == &held);
  wanted.unlock();
}

TEST(ModesFiberInLightweightOrHeavy, NobodyInheritsTheLocksOrTheFlagOfOneThatIsDestroyed) {
  in_forked_child([] {
    Header header;
    BlockingParker parker;
    std::optional<Fiber> fiber(parker);
    const fastlock::ThreadHandle ended = fiber->handle();
    fiber->mount();
    header.lock();
    fiber->unmount();
    fiber.emplace(parker);
    ended.interrupt();
    const Mounted mounted(*fiber);
    EXPECT_FALSE(fastlock::interrupted());
    EXPECT_EQ(header.hold_count(), 0U);
    EXPECT_FALSE(header.try_lock());
  });
}

TEST(ModesFiberInLightweightOrHeavy, AThreadThatEndsUnmountsItsFiber) {
  Header header;
  BlockingParker parker;
  Fiber fiber(parker);
  Actor().run([&] {
    fiber.mount();
    header.lock();
  });
  const Mounted mounted(fiber);
  EXPECT_NO_THROW(header.unlock());
}

TEST(ModesFiberInLightweightOrHeavy, AForkedChildKeepsTheCallersAndTheIdleFibersHolds) {
  std::array<Header, 3> locks;
  BlockingParker parker;
  Fiber idle(parker);
  Fiber caller(parker);
  const Guard carriers(locks[0]);
  idle.mount();
  locks[1].lock();
  idle.unmount();
  caller.mount();
  locks[2].lock();
  const auto release_both = [&] {
    locks[2].unlock();
    caller.unmount();
    EXPECT_EQ(locks[0].hold_count(), 1U);
    const Mounted mounted(idle);
    locks[1].unlock();
  };
  in_forked_child(release_both);
  release_both();
}

TEST(MisuseFiberInLightweightOrHeavy, AWrongMountOrUnmountIsRefusedByName) {
  BlockingParker parker;
  Fiber first(parker);
  Fiber second(parker);
  const auto* const not_carried = "fastlock: the calling thread does not carry the fiber that it would unmount";
  EXPECT_EQ(refusal_of([&] { first.unmount(); }), not_carried);
  const Mounted mounted(first);
  EXPECT_EQ(refusal_of([&] { second.mount(); }), "fastlock: this thread already carries a fiber; unmount that first");
  Actor().run([&] {
    EXPECT_EQ(refusal_of([&] { first.mount(); }), "fastlock: the fiber is mounted on another thread");
    EXPECT_EQ(refusal_of([&] { first.unmount(); }), not_carried);
  });
  EXPECT_EQ(fastlock::ThreadHandle::current(), first.handle());
}

TEST(MisuseFiberInLightweightOrHeavy, WhatWouldCorruptTheLibraryAborts) {
  BlockingParker parker;
  expect_abort([&] { Fiber(parker).mount(); }, "a fiber was destroyed while it was mounted");
  Header header;
  const Guard held(header);
  expect_abort([&] { TestFiber().start(pass_through(header)); }, "a fiber was destroyed while it was parked");
  struct Forgetful : BlockingParker {
    void park() noexcept override { fiber.unmount(); }  // NOLINT(bugprone-exception-escape)
    Fiber fiber{*this};
  } forgetful;
  const auto block = [&] {
    forgetful.fiber.mount();
    header.lock();
  };
  expect_abort(block, "a fiber's park returned, but the fiber is not mounted");
}

TEST(MisuseFiberInLegacy, IsRefusedByName) {
  BlockingParker parker;
  EXPECT_EQ(refusal_of([&] { const Fiber fiber(parker); }),
            "fastlock: legacy mode does not support fibers; use lightweight or heavy");
}

}  // namespace
}  // namespace conformance
