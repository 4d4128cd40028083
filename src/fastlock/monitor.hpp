// The state of an inflated lock.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <fastlock/internal/header_word.hpp>

#include "thread/thread_queue.hpp"
#include "thread/thread_state.hpp"

namespace fastlock_internal {

// The owner of a lock that was inflated by another thread. Its holds are still on its lock stack or its guard list.
inline constexpr ThreadId anonymous_owner = ~ThreadId{0};

// Its bucket's lock guards every field. Its users are its owner, an anonymous one too, and the threads in its queues;
// whoever leaves it without users frees it, before dropping that lock.
struct Monitor {
  explicit Monitor(Word& word) : object(&word) {}

  bool has_queued_threads() const { return !entrants.is_empty() || !waiters.is_empty(); }
  // On a 32-bit CPU the count itself may go higher than its report.
  std::size_t hold_count() const { return static_cast<std::size_t>(std::min<std::uint64_t>(holds, SIZE_MAX)); }

  // Returns `notified`, and moves it on to the next.
  QueueNode& take_notified() {
    QueueNode& node = *notified;
    do {
      notified = notified->next;
    } while (notified != nullptr && !notified->notified);
    return node;
  }

  Word* object;
  Monitor* next_in_table = nullptr;
  ThreadId owner = no_thread;
  std::uint64_t holds = 0;  // Of a named owner.
  // An entrant that has been woken and has yet to try for the lock. While there is one, no unlock wakes another.
  QueueNode* successor = nullptr;
  // The oldest entrant that a notification queued and that no unlock has woken. No later such entrant has been woken.
  QueueNode* notified = nullptr;
  ThreadQueue<QueueNode::Place::entrants> entrants;
  ThreadQueue<QueueNode::Place::waiters> waiters;
};

}  // namespace fastlock_internal
