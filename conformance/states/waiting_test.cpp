// The forms of waiting that only Header has, and how it parks.
#include <pthread.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <limits>
#include <vector>

#include "states/inspect.hpp"
#include "support/futex_watch.hpp"

namespace conformance {
namespace {

using std::chrono::system_clock;

// A clock that the kernel does not know. It moves a millisecond each time that it is read.
struct SteppingClock {
  using rep = std::int64_t;
  using period = std::milli;
  using duration = std::chrono::milliseconds;
  using time_point = std::chrono::time_point<SteppingClock>;
  [[maybe_unused]] static constexpr bool is_steady = true;

  static time_point now() { return time_point(duration(++ticks)); }
  static inline std::atomic<int> ticks{0};
};

struct StoppedClock : SteppingClock {
  static std::chrono::time_point<StoppedClock> now() { return {}; }
};

TEST(WaitHeader, PredicateFormsWaitUntilThePredicateHolds) {
  Header header;
  Actor waiter;
  int value = 0;
  const auto ready = [&] { return header.hold_count() == 1 && value == 2; };
  const std::vector<Callback<bool()>> forms{[&] { return header.wait(ready), true; },
                                            [&] { return header.wait_for(std::chrono::hours::max(), ready); },
                                            [&] { return header.wait_until(system_clock::now() + long_time, ready); },
                                            [&] { return header.wait_until(SteppingClock::time_point::max(), ready); }};
  for (const auto& wait : forms) {
    value = 0;
    waiter.start_until_blocked([&] {
      const Guard held(header);
      EXPECT_TRUE(wait());
      EXPECT_EQ(value, 2);
    });
    for (const int next : {1, 2}) {
      waiter.stop_on_waking();
      {
        const Guard held(header);
        value = next;
        header.notify_one();
      }
      waiter.await_stop();
      next == 1 ? waiter.resume_until_blocked() : waiter.resume();
    }
    waiter.finish();
  }
}

// Five waiters, oldest first, all notified. The unlock has woken the first two, which have yet to look at the lock.
struct NotifiedCrowd {
  NotifiedCrowd() {
    for (Actor& waiter : waiters) {
      waiter.start_until_blocked([this] {
        const Guard held(header);
        header.wait();
        ++returned;
      });
      waiter.stop_on_waking();
    }
    {
      const Guard held(header);
      header.notify_all();
    }
    waiters[0].await_stop();
    waiters[1].await_stop();
  }

  void finish(std::initializer_list<std::size_t> order) {
    for (const std::size_t index : order) {
      waiters[index].await_stop();
      waiters[index].resume();
      waiters[index].finish();
    }
  }

  Header header;
  int returned = 0;
  std::array<Actor, 5> waiters;
};

TEST(WaitHeader, EachUnlockWakesTwoNotifiedThreadsWhileTheSuccessorIsOnItsWay) {
  NotifiedCrowd crowd;
  crowd.finish({1, 3, 4, 2, 0});
  EXPECT_EQ(crowd.returned, 5);
}

TEST(WaitHeader, NotifiedThreadsThatWakeTooEarlyParkAgain) {
  NotifiedCrowd crowd;
  {
    const Guard held(crowd.header);
    crowd.waiters[1].resume_until_blocked();
    crowd.waiters[1].stop_on_waking();
    EXPECT_EQ(crowd.returned, 0);
  }
  crowd.finish({2, 3, 4, 0, 1});
  EXPECT_EQ(crowd.returned, 5);
}

TEST(WaitHeader, ANotifiedThreadMayLeaveBeforeItsTurnToBeWoken) {
  Header header;
  std::array<Actor, 4> waiters;
  fastlock::ThreadHandle third;
  for (Actor& waiter : waiters) {
    waiter.start_until_blocked([&, is_third = &waiter == &waiters[2]] {
      if (is_third) third = fastlock::ThreadHandle::current();
      const Guard held(header);
      header.wait();
      EXPECT_EQ(fastlock::interrupted(), is_third);
    });
    if (&waiter != &waiters[2]) waiter.stop_on_waking();
  }
  {
    const Guard held(header);
    header.notify_all();
  }
  third.interrupt();
  waiters[2].finish();
  for (const std::size_t index : {3U, 1U, 0U}) {
    waiters[index].await_stop();
    waiters[index].resume();
    waiters[index].finish();
  }
}

TEST(WaitHeader, TimedPredicateFormsReturnItsLastValue) {
  Header header;
  const Guard held(header);
  EXPECT_EQ(inflations_during([&] { EXPECT_TRUE(header.wait_for(0s, [] { return true; })); }), "");
  EXPECT_FALSE(header.wait_for(1ms, [] { return false; }));
  EXPECT_FALSE(header.wait_until(system_clock::time_point::min(), [] { return false; }));
  int calls = 0;
  EXPECT_TRUE(header.wait_for(-1h, [&] { return ++calls == 2; }));
}

TEST(MisuseHeader, PredicateFormsNeedTheLockEvenIfThePredicateHolds) {
  Header header;
  const auto ready = [] { return true; };
  EXPECT_THROW(header.wait(ready), fastlock::IllegalMonitorState);
  EXPECT_THROW(header.wait_for(1s, ready), fastlock::IllegalMonitorState);
  EXPECT_THROW(header.wait_until(Clock::now(), ready), fastlock::IllegalMonitorState);
  EXPECT_THROW(header.wait_until(Clock::now()), fastlock::IllegalMonitorState);
}

template <class AnyClock>
void expect_time_outs_on() {
  Header header;
  const Guard held(header);
  const auto wait_deadline = AnyClock::now() + 4ms;
  EXPECT_FALSE(header.wait_until(wait_deadline, [] { return false; }));
  EXPECT_GE(AnyClock::now(), wait_deadline);
  EXPECT_EQ(header.wait_until(wait_deadline), std::cv_status::timeout);
  Actor().run([&] {
    const auto deadline = AnyClock::now() + 4ms;
    EXPECT_FALSE(header.try_lock_until(deadline));
    EXPECT_GE(AnyClock::now(), deadline);
  });
}

TEST(WaitHeader, ADeadlineIsMeasuredOnItsOwnClock) {
  expect_time_outs_on<Clock>();
  expect_time_outs_on<system_clock>();
  expect_time_outs_on<SteppingClock>();
}

// A nanosecond passes on the kernel's clock between any two readings, but none does on this one.
TEST(WaitHeader, APredicateWaitLastsWhileItsClockStandsStill) {
  Header header;
  const Guard held(header);
  int calls = 0;
  EXPECT_TRUE(header.wait_until(StoppedClock::now() + 1ns, [&] { return ++calls == 5; }));
}

TEST(WaitHeader, TheLargestTimeOutsOfAnyUnitDoNotOverflow) {
  Header header;
  Actor waiter;
  using Real = std::chrono::duration<double>;
  const std::vector<Callback<std::cv_status()>> forms{
      [&] { return header.wait_for(std::chrono::hours::max()); },
      [&] { return header.wait_for(std::chrono::years(200)); },
      [&] { return header.wait_for(Real(std::numeric_limits<double>::infinity())); },
      [&] { return header.wait_until(system_clock::time_point::max()); },
      [&] { return header.wait_until(std::chrono::time_point<Clock, std::chrono::hours>::max()); }};
  for (const auto& wait : forms) {
    waiter.start_until_blocked([&] {
      const Guard held(header);
      EXPECT_EQ(wait(), std::cv_status::no_timeout);
    });
    const Guard held(header);
    header.notify_one();
  }
}

TEST(WaitHeader, NotifyOneTakesTheOldestWaiterAndNoOther) {
  Header header;
  std::array<Actor, 3> waiters;
  for (Actor& waiter : waiters) {
    waiter.start_until_blocked([&] {
      const Guard held(header);
      header.wait();
    });
  }
  for (std::size_t left = waiters.size(); left-- > 0;) {
    {
      const Guard held(header);
      header.notify_one();
    }
    waiters[waiters.size() - 1 - left].finish();
    std::size_t waiting = 0;
    for (const auto& thread : fastlock::thread_dump().threads) {
      waiting += thread.object == &header && thread.activity == fastlock::ThreadDump::Activity::waiting ? 1 : 0;
    }
    EXPECT_EQ(waiting, left);
  }
}

// A time limit on these parks would turn a lost wake-up into a delay that no test sees.
TEST(ModesParking, AnUntimedLockOrWaitSleepsWithNoTimeLimit) {
  Header header;
  Actor sleeper;
  std::atomic<int> sleeps{0};
  const FutexWatch watch{.before_wait = [&](bool timed) {
    EXPECT_FALSE(timed);
    if (Actor::has_blocked()) ++sleeps;
  }};
  header.lock();
  sleeper.start([&] { watch.during(pass_through(header)); });
  await([&] { return sleeps > 0; });
  header.unlock();
  sleeper.finish();

  sleeps = 0;
  sleeper.start([&] {
    const Guard held(header);
    watch.during([&] { header.wait(); });
  });
  await([&] { return sleeps > 0; });
  const Guard held(header);
  header.notify_one();
}

// The library skips the hooks at a zero time-out, so they cannot show whether it then sleeps.
TEST(ModesParking, AZeroTimeOutNeverAsksTheKernelToSleep) {
  Header own;
  Header taken;
  Actor holder;
  holder.run([&] { taken.lock(); });
  const Guard held(own);
  int sleeps = 0;
  const FutexWatch watch{.before_wait = [&](bool) { ++sleeps; }};
  watch.during([&] {
    for (const auto timeout : {0ns, -1ns}) {
      EXPECT_FALSE(taken.try_lock_for(timeout) || taken.try_lock_until(Clock::time_point(timeout)));
      EXPECT_EQ(own.wait_for(timeout), std::cv_status::timeout);
      EXPECT_EQ(own.wait_until(Clock::time_point(timeout)), std::cv_status::timeout);
    }
  });
  EXPECT_EQ(sleeps, 0);
  watch.during([&] { own.wait_for(1ms); });
  EXPECT_GT(sleeps, 0);
  holder.run([&] { taken.unlock(); });
}

TEST(ModesParking, ASignalEndsNeitherALockNorAWaitAndErrnoIsKept) {
  struct sigaction handler{};
  struct sigaction old{};
  handler.sa_handler = [](int) {};  // Without SA_RESTART, so the futex call fails with EINTR.
  sigaction(SIGUSR1, &handler, &old);
  Header header;
  Actor sleeper;
  const pthread_t thread = sleeper.run(pthread_self);
  std::atomic<int> sleeps{0};
  int step = 0;
  const auto signal_until_it_sleeps_again = [&] {
    const int before = sleeps;
    await([&] { return sleeps > before + 1 || pthread_kill(thread, SIGUSR1) != 0; });
  };

  header.lock();
  sleeper.start_until_blocked([&] {
    FutexWatch{.before_wait = [&](bool) { ++sleeps; }}.during([&] {
      errno = EDOM;
      const Guard held(header);
      EXPECT_EQ(step, 1);
      step = 2;
      header.wait();
      EXPECT_EQ(errno, EDOM);
      EXPECT_EQ(step, 3);
    });
  });
  signal_until_it_sleeps_again();
  step = 1;
  header.unlock();
  await([&] {
    const Guard held(header);
    return step == 2;
  });
  signal_until_it_sleeps_again();
  header.lock();
  step = 3;
  header.notify_one();
  header.unlock();
  sleeper.finish();
  sigaction(SIGUSR1, &old, nullptr);
}

}  // namespace
}  // namespace conformance
