// Locks at the start and the end of a thread, and across fork().
#include <pthread.h>

#include <array>
#include <atomic>
#include <new>
#include <optional>
#include <set>

#include "adapters/fastlock.hpp"
#include "states/inspect.hpp"
#include "support/child.hpp"

namespace conformance {
namespace {

// Goes through the fast path, a monitor, a park and the hash.
void use_a_lock() {
  Header header;
  const Guard held(header);
  EXPECT_EQ(header.wait_for(100us), std::cv_status::timeout);
  EXPECT_NE(header.identity_hash(), 0U);
  EXPECT_EQ(header.hold_count(), 1U);
}

TEST(ModesThreads, ADeadThreadsLocksStayHeldAndPassToNobody) {
  static std::array<Header, 2> held;
  Actor().run([] {
    lock_times(held[0], 9);
    held[1].lock();
  });
  Adapter::expect_monitors_left(by_mode(1U, 2U, 2U));
  // These get the dead thread's stack, thread-local storage and record.
  for (Header& header : held) {
    Actor().run([&] {
      EXPECT_FALSE(header.try_lock());
      EXPECT_EQ(header.hold_count(), 0U);
      EXPECT_THROW(header.unlock(), fastlock::IllegalMonitorState);
    });
  }
}

TEST(ModesThreads, ANewObjectInTheMemoryOfADeadThreadsLockIsFree) {
  Header header;
  Actor().run([&] { lock_times(header, 9); });
  new (&header) Header;
  ASSERT_TRUE(header.try_lock());
  header.wait_for(0s);
  EXPECT_EQ(header.hold_count(), 1U);
  header.unlock();
  EXPECT_EQ(monitor_owner(header), Owner::no_monitor);
}

TEST(ModesThreads, IdsAreNeverReusedAndAnEmptyHandleNamesNobody) {
  const fastlock::ThreadHandle empty;
  empty.interrupt();
  EXPECT_FALSE(fastlock::interrupted());
  std::set<std::uint64_t> ids{empty.id(), fastlock::ThreadHandle::current().id()};
  for (int round = 0; round < 5; ++round) ids.insert(Actor().run(fastlock::ThreadHandle::current).id());
  EXPECT_EQ(ids.size(), 7U);
  EXPECT_EQ(fastlock::ThreadHandle::current(), fastlock::ThreadHandle::current());
  EXPECT_NE(fastlock::ThreadHandle::current(), empty);
}

TEST(ModesThreads, LocksWorkInThreadLocalConstructorsAndDestructors) {
  static Header spanning;
  static int uses = 0;
  struct User {
    User() : held(spanning) { use(); }
    ~User() { use(); }
    static void use() {
      use_a_lock();
      ++uses;
    }
    Guard held;
  };
  Actor().run([] { thread_local const User user; });
  EXPECT_EQ(uses, 2);
  EXPECT_EQ(spanning.state(), State::unlocked);
}

// Runs step(round) in each of a new thread's first two rounds of key destructors. The key is newer than the library's.
void in_key_destructors(const Actor::Task& body, void (*step)(int round)) {
  static pthread_key_t key;
  static void (*each_round)(int);
  static int round;
  each_round = step;
  round = 0;
  attach_this_thread();
  ASSERT_EQ(pthread_key_create(&key,
                               [](void* value) {
                                 each_round(++round);
                                 if (round < 2) pthread_setspecific(key, value);
                               }),
            0);
  Actor().run([&] {
    pthread_setspecific(key, &key);
    body();
  });
  EXPECT_EQ(round, 2);
  pthread_key_delete(key);
}

TEST(ModesThreads, LocksWorkInKeyDestructorsBeforeAndAfterTheLibrarysOwn) {
  attach_this_thread();
  const std::size_t threads = fastlock::thread_dump().threads.size();
  in_key_destructors(attach_this_thread, [](int) { use_a_lock(); });
  in_key_destructors([] { fastlock::ThreadHandle::current().interrupt(); },
                     [](int round) { EXPECT_EQ(fastlock::interrupted(), round == 1); });
  EXPECT_EQ(fastlock::thread_dump().threads.size(), threads);
}

TEST(ModesThreads, ALateKeyDestructorReleasesWhatItsThreadHeld) {
  static std::array<Header, 2> headers;
  static std::optional<Guard> guard;
  in_key_destructors(
      [] {
        lock_times(headers[0], 9);
        guard.emplace(headers[1]);
      },
      [](int round) {
        if (round == 1) return;
        guard.reset();
        unlock_times(headers[0], 9);
      });
  EXPECT_EQ(header_bits(headers[0]) | header_bits(headers[1]), 0U);
}

TEST(ModesFork, TheChildKeepsTheCallersHoldsAndDropsThoseWhoWantThem) {
  Header header;
  Actor waiter;
  Actor contender;
  waiter.start_until_blocked([&] {
    const Guard held(header);
    header.wait();
  });
  Header thin;
  Actor thin_contender;
  lock_times(header, 2);
  std::optional<Guard> guard(std::in_place, thin);
  contender.start_until_blocked(pass_through(header));
  thin_contender.start_until_blocked(pass_through(thin));
  const auto release = [&] {
    EXPECT_EQ(header.hold_count(), 2U);
    header.notify_all();
    unlock_times(header, 2);
    guard.reset();
  };
  in_forked_child([&] {
    release();
    EXPECT_EQ(header_bits(header) | header_bits(thin), 0U);
    EXPECT_EQ(monitor_owner(header), Owner::no_monitor);
    use_a_lock();
  });
  release();
}

TEST(ModesFork, OtherThreadsLocksStayHeldInTheChild) {
  std::array<Header, 2> headers;
  Actor holder;
  holder.run([&] {
    lock_times(headers[0], 9);
    headers[1].lock();
  });
  in_forked_child([&] {
    for (Header& header : headers) {
      EXPECT_FALSE(header.try_lock_for(100us));
      EXPECT_THROW(header.unlock(), fastlock::IllegalMonitorState);
    }
  });
  holder.run([&] {
    unlock_times(headers[0], 9);
    headers[1].unlock();
  });
}

TEST(ModesFork, AMonitorLeftWithNoUserIsDeflated) {
  Header waited;
  Header handed_over;
  Header overtaken;
  std::array<Actor, 3> others;
  others[0].start_until_blocked([&] {
    const Guard held(waited);
    waited.wait();
  });
  stop_in_hand_over(handed_over, others[1], pass_through(handed_over));
  stop_in_hand_over(overtaken, others[2], pass_through(overtaken));
  overtaken.lock();
  in_forked_child([&] {
    EXPECT_EQ(overtaken.state(), bare_state());
    overtaken.unlock();
    for (Header* header : {&waited, &handed_over, &overtaken}) {
      EXPECT_EQ(header->state(), State::unlocked);
      EXPECT_EQ(monitor_owner(*header), Owner::no_monitor);
    }
  });
  overtaken.unlock();
  const Guard held(waited);
  waited.notify_one();
}

TEST(ModesFork, NoInternalLockIsLeftHeldInTheChild) {
  std::atomic<int> stop{0};
  Actor busy;
  std::atomic<int> started{0};
  busy.start([&] {
    for (started = 1; stop == 0;) fastlock::stats();
  });
  await([&] { return started != 0; });
  for (int round = 0; round < 3; ++round) {
    in_forked_child([] { EXPECT_GE(fastlock::stats().inflations.total(), fastlock::stats().deflations); });
  }
  stop = 1;
}

}  // namespace
}  // namespace conformance
