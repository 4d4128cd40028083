// The headers that one thread has fast-locked, one entry for each hold.
#pragma once

#include <atomic>
#include <cstddef>

#include "attributes.h"
#include "header_word.hpp"

namespace fastlock_internal {

// The stack grows downwards: entries[room] is the newest hold, and entries[capacity] is always null, so a fast path
// can read the top two entries without a test for an empty stack. The entries of one object are adjacent.
//
// All-zero is *closed*: there is no room and the top matches no object, so both fast paths give way to the slow one.
// That is how a new thread, and every thread in another mode, gets there at no cost to the fast path.
//
// Only its own thread writes a stack, or a collector that has stopped it. The fields are atomic for thread dumps.
struct LockStack {
  static constexpr std::size_t capacity = 8;

  std::size_t top() const { return room.load(std::memory_order_relaxed); }
  void set_top(std::size_t index) { room.store(index, std::memory_order_relaxed); }
  Word* at(std::size_t index) const { return entries[index].load(std::memory_order_relaxed); }
  void set(std::size_t index, Word* object) { entries[index].store(object, std::memory_order_relaxed); }

  bool is_open() const { return top() != 0 || at(0) != nullptr; }
  bool is_full() const { return top() == 0 && at(0) != nullptr; }
  bool is_empty() const { return at(top()) == nullptr; }
  Word* oldest() const { return at(capacity - 1); }

  // Both need an empty stack.
  void open() { set_top(capacity); }
  void close() {
    set(0, nullptr);
    set_top(0);
  }

  std::size_t count(const Word& object) const {
    std::size_t holds = 0;
    if (is_empty()) return holds;  // A closed stack keeps old entries under its top.
    for (std::size_t index = top(); index < capacity; ++index) holds += at(index) == &object ? 1 : 0;
    return holds;
  }

  // Removes up to `limit` entries of the object, wherever they are, and returns how many it removed.
  std::size_t cut(const Word& object, std::size_t limit = capacity) {
    std::size_t removed = 0;
    if (is_empty()) return removed;
    for (std::size_t index = capacity; index-- > top();) {
      if (at(index) == &object && removed < limit) {
        ++removed;
      } else {
        set(index + removed, at(index));
      }
    }
    set_top(top() + removed);
    return removed;
  }

  // Needs the other to be empty. It leaves no old entry behind, which a dump could take for a hold.
  void move_to(LockStack& other) {
    if (is_empty()) return;
    other.set_top(top());
    for (std::size_t index = top(); index < capacity; ++index) {
      other.set(index, at(index));
      set(index, nullptr);
    }
    set_top(capacity);
  }

  // Calls visit(index) for each entry, oldest first.
  template <class Visit>
  void for_each_index(Visit visit) const {
    const std::size_t newest = top();
    if (at(newest) == nullptr) return;
    for (std::size_t index = capacity; index-- > newest;) visit(index);
  }

  std::atomic<std::size_t> room{0};
  std::atomic<Word*> entries[capacity + 1]{};
};

// The assembly in arch/ counts on this layout.
static_assert(offsetof(LockStack, room) == 0 && offsetof(LockStack, entries) == sizeof(void*));
// dlopen() takes initial-exec storage from a small reserve.
static_assert(sizeof(LockStack) < 128);

// One definition, exported: an inline variable would give each shared object a stack of its own.
//
// Inline code must not name it. A compiler keeps its address across calls, though a fiber may change thread in one. So
// each fast path finds it afresh, and assembly does that by this symbol.
#define FASTLOCK_LOCK_STACK_SYMBOL "_ZN17fastlock_internal10lock_stackE"
FASTLOCK_EXPORT extern constinit thread_local LockStack lock_stack __attribute__((tls_model("initial-exec")));

}  // namespace fastlock_internal
