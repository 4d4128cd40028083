// Random sequences of operations, by several threads on several locks, against a simple model.
// --gtest_random_seed=N tries other sequences.
#include <algorithm>
#include <array>
#include <optional>
#include <random>
#include <utility>

#include "adapters/adapter.hpp"
#include "support/lock_checks.hpp"

namespace conformance {
namespace {

// One operation runs at a time, and none leaves two threads racing for a lock, so the model has one answer for each.
class RandomWalk {
 public:
  explicit RandomWalk(unsigned seed) : random_(seed) {}

  void step() {
    Thread& thread = threads_[pick(threads_.size())];
    // A few locks are popular, so that threads meet; the rest let one thread hold many.
    Object& object = objects_[pick(pick(2) == 0 ? 3 : objects_.size())];
    if (thread.stuck_on != nullptr) return;
    // A burst keeps to one thread, which builds up deep nests.
    for (std::size_t count = 1 + pick(4); count > 0 && thread.stuck_on == nullptr; --count) act(thread, object);
    check(thread);
  }

  void unwind() {
    for (bool busy = true; busy;) {
      busy = false;
      for (Object& object : objects_) busy |= unwind(object);
    }
  }

 private:
  struct Object;
  struct Thread {
    Actor actor;
    Object* stuck_on = nullptr;
    std::size_t holds_on_waking = 0;
  };
  struct Object {
    Adapter lock;
    Thread* owner = nullptr;
    std::size_t holds = 0;
    Thread* entrant = nullptr;  // At most one thread is blocked or waits.
    Thread* waiter = nullptr;
    std::optional<std::uint32_t> hash;
  };

  std::size_t pick(std::size_t limit) { return random_() % limit; }

  void act(Thread& thread, Object& object) {
    const std::size_t choice = pick(16);
    if (choice < 7 && object.owner == &thread && !Adapter::supports(Features::recursion)) return;
    if (choice < 5) {
      lock(thread, object);
    } else if (choice < 7) {
      if (Adapter::supports(Features::try_lock)) try_lock(thread, object);
    } else if (choice < 12) {
      unlock(thread, object);
    } else if (choice < 13) {
      wait(thread, object);
    } else if (choice < 15) {
      notify(thread, object);
    } else if (Adapter::supports(Features::hash)) {
      const std::uint32_t hash = thread.actor.run([&] { return object.lock.identity_hash(); });
      EXPECT_EQ(hash, object.hash.value_or(hash));
      object.hash = hash;
    }
  }

  // One thread at a time is stuck, so there is no deadlock.
  bool may_get_stuck() const {
    return std::ranges::none_of(threads_, [](const Thread& thread) { return thread.stuck_on != nullptr; });
  }

  static void add_hold(Thread& thread, Object& object) {
    object.owner = &thread;
    ++object.holds;
  }

  void lock(Thread& thread, Object& object) {
    if (object.owner == nullptr || object.owner == &thread) {
      thread.actor.run([&] { object.lock.lock(); });
      add_hold(thread, object);
    } else if (may_get_stuck()) {
      thread.actor.start_until_blocked([&] { object.lock.lock(); });
      thread.stuck_on = &object;
      thread.holds_on_waking = 1;
      object.entrant = &thread;
    }
  }

  void try_lock(Thread& thread, Object& object) {
    const bool timed = pick(2) == 0 && Adapter::supports(Features::timed);
    const bool locked =
        thread.actor.run([&] { return timed ? object.lock.try_lock_for(50us) : object.lock.try_lock(); });
    EXPECT_EQ(locked, object.owner == nullptr || object.owner == &thread);
    if (locked) add_hold(thread, object);
  }

  // Runs the call if the thread is the owner, and otherwise checks that it is refused.
  static bool as_owner(Thread& thread, Object& object, void (*call)(Adapter&)) {
    if (object.owner == &thread) {
      thread.actor.run([&] { call(object.lock); });
      return true;
    }
    if (!Adapter::supports(Features::misuse)) return false;
    thread.actor.run([&] { EXPECT_THROW(call(object.lock), Adapter::NotOwner); });
    return false;
  }

  static void unlock(Thread& thread, Object& object) {
    if (!as_owner(thread, object, [](Adapter& lock) { lock.unlock(); }) || --object.holds > 0) return;
    object.owner = std::exchange(object.entrant, nullptr);
    if (object.owner == nullptr) return;
    object.owner->actor.finish();
    object.owner->stuck_on = nullptr;
    object.holds = object.owner->holds_on_waking;
  }

  void wait(Thread& thread, Object& object) {
    if (!Adapter::supports(Features::wait)) return;
    if (object.owner == &thread && may_get_stuck() && pick(2) == 0) {
      thread.actor.start_until_blocked([&] { object.lock.wait(); });
      thread.stuck_on = &object;
      thread.holds_on_waking = std::exchange(object.holds, 0);
      object.owner = nullptr;
      object.waiter = &thread;
    } else if (object.entrant == nullptr) {
      as_owner(thread, object, [](Adapter& lock) { EXPECT_FALSE(lock.wait_for(0ns)); });
    }
  }

  static void notify(Thread& thread, Object& object) {
    if (!Adapter::supports(Features::wait)) return;
    if (as_owner(thread, object, [](Adapter& lock) { lock.notify_all(); }) && object.waiter != nullptr) {
      object.entrant = std::exchange(object.waiter, nullptr);
    }
  }

  void check(Thread& thread) {
    for (Thread& other : threads_) EXPECT_EQ(other.actor.is_done(), other.stuck_on == nullptr);
    if (thread.stuck_on != nullptr) return;
    thread.actor.run([&] {
      for (Object& object : objects_) EXPECT_EQ(object.lock.hold_count(), object.owner == &thread ? object.holds : 0);
    });
  }

  // One step towards a free lock with no waiter. False if there is none to take.
  bool unwind(Object& object) {
    if (object.owner == nullptr && object.waiter != nullptr) {
      lock(threads_[object.waiter == threads_.data() ? 1 : 0], object);
    }
    if (object.owner == nullptr || object.owner->stuck_on != nullptr) return false;
    notify(*object.owner, object);
    unlock(*object.owner, object);
    return true;
  }

  std::mt19937 random_;
  std::array<Object, 24> objects_;
  std::array<Thread, 3> threads_;
};

TEST(ModesModel, RandomOperationsAgreeWithTheModel) {
  const auto first_seed = static_cast<unsigned>(GTEST_FLAG_GET(random_seed));
  for (unsigned seed = first_seed; seed < first_seed + 3; ++seed) {
    RandomWalk walk(seed);
    for (int step = 0; step < 150; ++step) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", step " << step);
      walk.step();
      ASSERT_FALSE(HasFailure());
    }
    walk.unwind();
  }
}

}  // namespace
}  // namespace conformance
