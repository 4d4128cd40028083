// A first-in, first-out queue of blocked threads.
#pragma once

#include <cstdint>

#include "thread/thread_state.hpp"

namespace fastlock_internal {

// One block of one thread, on that thread's stack. The bucket lock of its monitor guards it.
struct QueueNode {
  enum class Place : std::uint8_t { nowhere, entrants, waiters };

  QueueNode(ThreadState& self, bool has_deadline)
      : thread(&self), id(self.id), block(++self.blocks), timed(has_deadline) {}

  ThreadState* thread;
  ThreadId id;
  std::uint64_t block;
  bool timed;
  bool notified = false;
  Place place = Place::nowhere;
  QueueNode* previous = nullptr;
  QueueNode* next = nullptr;
};

template <QueueNode::Place Place>
class ThreadQueue {
 public:
  QueueNode* front() const { return first_; }
  bool is_empty() const { return first_ == nullptr; }
  bool is_only(const QueueNode& node) const { return first_ == &node && last_ == &node; }
  bool has(const QueueNode& node) const { return node.place == Place; }

  void push_back(QueueNode& node) {
    node.place = Place;
    node.previous = last_;
    node.next = nullptr;
    (last_ != nullptr ? last_->next : first_) = &node;
    last_ = &node;
  }

  void remove(QueueNode& node) {
    (node.previous != nullptr ? node.previous->next : first_) = node.next;
    (node.next != nullptr ? node.next->previous : last_) = node.previous;
    node.place = QueueNode::Place::nowhere;
  }

 private:
  QueueNode* first_ = nullptr;
  QueueNode* last_ = nullptr;
};

}  // namespace fastlock_internal
