// A collector moves objects that are in use. Each old place becomes unreadable, so any later touch of it is a crash.
#include <deque>
#include <stdexcept>
#include <vector>

#include "states/inspect.hpp"

namespace conformance {
namespace {

class MovingObject {
 public:
  MovingObject() {
    pages_.emplace_back().header().set_payload(payload);
    hash_ = (*this)->identity_hash();
  }

  // Threads ask again after each call that may block, as they would reload a handle.
  Header& operator*() const { return pages_.back().header(); }
  Header* operator->() const { return &**this; }

  // Returns how many roots pointed at the object.
  int move() {
    const HeaderPage& old = pages_.back();
    forge_header(pages_.emplace_back().header(), header_bits(old.header()));
    old.protect(PROT_NONE);
    int roots = 0;
    fastlock::visit_roots([&](Header* root) {
      if (root != &old.header()) return root;
      ++roots;
      return &**this;
    });
    EXPECT_EQ((*this)->payload(), payload);
    EXPECT_EQ((*this)->identity_hash(), hash_);
    return roots;
  }

  void pass_through() const {
    (*this)->lock();
    EXPECT_EQ((*this)->hold_count(), 1U);
    (*this)->unlock();
  }

 private:
  static constexpr std::uint32_t payload = 0xabcde;
  std::deque<HeaderPage> pages_;
  std::uint32_t hash_;
};

TEST(ModesCollectorInLightweightOrHeavy, AnIdleObjectHasNoRoot) {
  MovingObject object;
  lock_times(*object, 9);
  unlock_times(*object, 9);
  EXPECT_EQ(object.move(), 0);
  object.pass_through();
}

TEST(ModesCollectorInLightweightOrHeavy, AHeldObjectKeepsItsOwnerAndItsCount) {
  Header older;
  Header newer;
  Actor holder;
  for (const std::size_t depth : {1U, 3U, 20U}) {
    MovingObject object;
    holder.run([&] {
      older.lock();
      lock_times(*object, depth);
      newer.lock();
    });
    EXPECT_EQ(object.move(), depth == 3 ? by_mode(3, 0, 1) : 1);
    EXPECT_FALSE(object->try_lock());
    holder.run([&] {
      EXPECT_EQ(object->hold_count(), depth);
      newer.unlock();
      unlock_times(*object, depth);
      older.unlock();
    });
    EXPECT_EQ(object->state(), State::unlocked);
  }
}

TEST(ModesCollectorInLightweightOrHeavy, AContendedObjectKeepsItsQueue) {
  MovingObject object;
  Actor first;
  Actor second;
  object->lock();
  first.stop_on_waking();
  first.start_until_blocked([&] { object.pass_through(); });
  second.start_until_blocked([&] {
    ASSERT_TRUE(object->try_lock_for(long_time));
    object->unlock();
  });
  EXPECT_EQ(object.move(), by_mode(2, 0, 1));
  object->unlock();
  first.await_stop();
  // Between owners, with the successor held in after_block as at a safepoint.
  EXPECT_EQ(object.move(), 1);
  first.resume();
  first.finish();
  second.finish();
  EXPECT_EQ(object->state(), State::unlocked);
}

TEST(ModesCollectorInLightweightOrHeavy, AThreadThatTimesOutLeavesTheMovedQueue) {
  MovingObject object;
  Clock::time_point deadline;
  Actor timed;
  object->lock();
  stop_at_time_out(timed, deadline, [&](Clock::time_point when) { return object->try_lock_until(when); });
  object.move();
  timed.resume();
  timed.finish();
  object->unlock();
  EXPECT_EQ(monitor_owner(*object), Owner::no_monitor);
}

TEST(ModesCollectorInLightweightOrHeavy, AWaitedOnObjectKeepsItsWaitersAndTheirHolds) {
  MovingObject object;
  Actor notified;
  Actor interrupted;
  const fastlock::ThreadHandle thread = interrupted.run(fastlock::ThreadHandle::current);
  notified.start_until_blocked([&] {
    lock_times(*object, 3);
    object->wait();
    EXPECT_EQ(object->hold_count(), 3U);
    unlock_times(*object, 3);
  });
  interrupted.start_until_blocked([&] {
    object->lock();
    EXPECT_THROW(object->wait(), fastlock::Interrupted);
    object->unlock();
  });
  EXPECT_EQ(object.move(), 1);
  thread.interrupt();
  interrupted.finish();
  object->lock();
  object->notify_one();
  EXPECT_EQ(object.move(), 1);
  object->unlock();
  notified.finish();
  EXPECT_EQ(object->state(), State::unlocked);
}

// Each object takes its neighbour's place, so every new address is also an old one.
TEST(ModesCollectorInLightweightOrHeavy, ObjectsMaySlideOverEachOther) {
  std::vector<Header> heap(501);
  const auto holds_of = [](std::size_t index) { return index % 3 + 1; };
  for (std::size_t index = 1; index < heap.size(); ++index) lock_times(heap[index], holds_of(index));
  for (std::size_t index = 1; index < heap.size(); ++index) forge_header(heap[index - 1], header_bits(heap[index]));
  fastlock::visit_roots([&](Header* root) { return root >= heap.data() && root <= &heap.back() ? root - 1 : root; });
  for (std::size_t index = 1; index < heap.size(); ++index) {
    ASSERT_EQ(heap[index - 1].hold_count(), holds_of(index));
    unlock_times(heap[index - 1], holds_of(index));
  }
}

TEST(ModesCollectorInLegacy, IsRefusedByName) {
  try {
    fastlock::visit_roots([](Header* root) { return root; });
    ADD_FAILURE() << "no error";
  } catch (const std::logic_error& error) {
    EXPECT_STREQ(error.what(), "fastlock: legacy mode does not support moving objects; use lightweight or heavy");
  }
}

}  // namespace
}  // namespace conformance
