// Interrupts, and how they meet waits and notifications (JLS 17.2.3 and 17.2.4).
#include <array>
#include <mutex>

#include "adapters/adapter.hpp"
#include "support/lock_checks.hpp"

namespace conformance {
namespace {

enum class Ending { none, returned, returned_with_flag, interrupted };

// An actor that waits once, and records how the wait ended.
struct Waiter {
  explicit Waiter(Adapter& lock) : thread(actor.run(Adapter::current_thread)) {
    actor.start_until_blocked([&] {
      lock_times(lock, up_to(2));
      try {
        lock.wait();
        ending = Adapter::interrupted() ? Ending::returned_with_flag : Ending::returned;
      } catch (const Adapter::Interrupted&) {
        EXPECT_FALSE(Adapter::interrupted());
        ending = Ending::interrupted;
      }
      EXPECT_EQ(lock.hold_count(), up_to(2));
      unlock_times(lock, up_to(2));
    });
  }

  Ending finish() {
    actor.resume();
    actor.finish();
    return ending;
  }

  // Wakes it by an interrupt, and stops it before it can leave the wait set.
  void interrupt_and_stop() {
    actor.stop_on_waking();
    thread.interrupt();
    actor.await_stop();
  }

  Ending ending = Ending::none;
  Actor actor;
  Adapter::Thread thread;
};

void notify_one(Adapter& lock) {
  const std::lock_guard held(lock);
  lock.notify_one();
}

TEST(WaitInterrupt, TheFlagBelongsToOneThreadAndReadingClearsIt) {
  Actor other;
  const Adapter::Thread thread = other.run(Adapter::current_thread);
  EXPECT_FALSE(other.run(Adapter::interrupted));
  thread.interrupt();
  thread.interrupt();
  EXPECT_FALSE(Adapter::interrupted());
  EXPECT_TRUE(other.run(Adapter::interrupted));
  EXPECT_FALSE(other.run(Adapter::interrupted));
}

TEST(WaitInterrupt, AFlagThatIsSetEndsAWaitWithoutReleasingTheLock) {
  Adapter lock;
  Actor contender;
  lock_times(lock, up_to(2));
  contender.start_until_blocked(pass_through(lock));
  Adapter::current_thread().interrupt();
  EXPECT_THROW(lock.wait(), Adapter::Interrupted);
  Adapter::current_thread().interrupt();
  EXPECT_THROW(lock.wait_for(0ns), Adapter::Interrupted);
  EXPECT_FALSE(Adapter::interrupted());
  EXPECT_EQ(lock.hold_count(), up_to(2));
  EXPECT_FALSE(contender.is_done());
  unlock_times(lock, up_to(2));
}

TEST(WaitInterrupt, EndsOnlyThatThreadsWait) {
  Adapter lock;
  Waiter first(lock);
  Waiter middle(lock);
  Waiter last(lock);
  middle.thread.interrupt();
  EXPECT_EQ(middle.finish(), Ending::interrupted);
  EXPECT_FALSE(first.actor.is_done() || last.actor.is_done());
  notify_one(lock);
  notify_one(lock);
  EXPECT_EQ(first.finish(), Ending::returned);
  EXPECT_EQ(last.finish(), Ending::returned);
}

TEST(WaitInterrupt, EndsATimedWaitAndPublishesTheInterruptersWrites) {
  Adapter lock;
  Actor waiter;
  int message = 0;
  const Adapter::Thread thread = waiter.run(Adapter::current_thread);
  waiter.start_until_blocked([&] {
    const std::lock_guard held(lock);
    EXPECT_THROW(lock.wait_for(long_time), Adapter::Interrupted);
    EXPECT_EQ(message, 42);
  });
  message = 42;
  thread.interrupt();
  waiter.finish();
}

TEST(WaitInterrupt, TheWaiterThrowsOnlyOnceItHasTheLock) {
  Adapter lock;
  Waiter waiter(lock);
  lock.lock();
  waiter.interrupt_and_stop();
  waiter.actor.resume_until_blocked();
  EXPECT_EQ(waiter.ending, Ending::none);
  lock.unlock();
  EXPECT_EQ(waiter.finish(), Ending::interrupted);
}

// Either the interrupted waiter returns and keeps its flag, or it throws and the other one gets the notification.
void expect_neither_event_lost(Adapter& lock, Waiter& interrupted, Waiter& other) {
  const Ending ending = interrupted.finish();
  if (ending != Ending::interrupted) {
    EXPECT_EQ(ending, Ending::returned_with_flag);
    notify_one(lock);
  }
  EXPECT_EQ(other.finish(), Ending::returned);
}

TEST(WaitInterrupt, JustBeforeANotificationLosesNeither) {
  Adapter lock;
  Waiter first(lock);
  Waiter second(lock);
  first.interrupt_and_stop();
  notify_one(lock);
  expect_neither_event_lost(lock, first, second);
}

TEST(WaitInterrupt, JustAfterANotificationLosesNeither) {
  Adapter lock;
  Waiter first(lock);
  Waiter second(lock);
  lock.lock();
  lock.notify_one();
  first.thread.interrupt();
  lock.unlock();
  expect_neither_event_lost(lock, first, second);
}

TEST(WaitInterrupt, RacingNotifyAllLosesNoOtherWaiter) {
  for (const std::size_t victim : {0U, 1U, 2U}) {
    Adapter lock;
    std::array<Waiter, 3> waiters{Waiter(lock), Waiter(lock), Waiter(lock)};
    waiters[victim].interrupt_and_stop();
    lock.lock();
    lock.notify_all();
    waiters[victim].actor.resume_until_blocked();
    lock.unlock();
    for (std::size_t index = 0; index < waiters.size(); ++index) {
      const Ending ending = waiters[index].finish();
      EXPECT_EQ(ending == Ending::interrupted || ending == Ending::returned_with_flag, index == victim);
    }
  }
}

TEST(WaitInterrupt, RacingTheStartOfAWaitIsNeverMissed) {
  Adapter lock;
  Actor waiter;
  const Adapter::Thread thread = waiter.run(Adapter::current_thread);
  const Adapter::Thread self = Adapter::current_thread();
  // Each side's interrupt ends the other's wait, or reaches it just before.
  const auto expect_interrupt = [&] {
    const std::lock_guard held(lock);
    EXPECT_THROW(lock.wait(), Adapter::Interrupted);
  };
  waiter.start([&] {
    for (int round = 0; round < 100; ++round) {
      expect_interrupt();
      self.interrupt();
    }
  });
  for (int round = 0; round < 100; ++round) {
    thread.interrupt();
    expect_interrupt();
  }
  waiter.finish();
}

TEST(WaitInterrupt, AHandleOnAnEndedThreadReachesNoLaterOne) {
  const Adapter::Thread ended = Actor().run(Adapter::current_thread);
  ended.interrupt();
  Adapter lock;
  Waiter later(lock);
  ended.interrupt();
  notify_one(lock);
  EXPECT_EQ(later.finish(), Ending::returned);
}

}  // namespace
}  // namespace conformance
