// The Guards through which one thread has stack-locked headers, oldest first. Mode::legacy only.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>

#include <fastlock/internal/header_word.hpp>

#include "thread/internal_lock.hpp"

namespace fastlock_internal {

// An array, and not a chain through the Guards, so that a dump can read it while its thread runs: a Guard's memory may
// be gone at any moment. Only the list's own thread writes it.
class GuardList {
 public:
  bool is_empty() const { return size() == 0; }
  const StackSlot* newest_slot() const { return is_empty() ? nullptr : entries_[size() - 1].slot; }

  // Makes room for one push(). Dumps read the list under `readers`.
  void reserve(InternalLock& readers) {
    if (size() < capacity_) return;
    const std::size_t capacity = capacity_ == 0 ? 16 : capacity_ * 2;
    auto grown = std::make_unique<Entry[]>(capacity);
    for (std::size_t index = 0; index < size(); ++index) grown[index].copy(entries_[index]);
    const std::lock_guard hold(readers);
    entries_.swap(grown);
    capacity_ = capacity;
  }

  void push(Word& object, const StackSlot& slot) {
    entries_[size()].object.store(&object, std::memory_order_relaxed);
    entries_[size()].slot = &slot;
    resize(size() + 1);
  }

  void pop() { resize(size() - 1); }

  bool contains(const Word& object) const {
    for (std::size_t index = size(); index-- > 0;) {
      if (entries_[index].address() == &object) return true;
    }
    return false;
  }

  std::size_t count(const Word& object) const {
    std::size_t holds = 0;
    for_each([&](const Word* held) { holds += held == &object ? 1 : 0; });
    return holds;
  }

  // Removes every entry of the object, and returns how many there were.
  std::size_t cut(const Word& object) {
    const std::size_t before = size();
    std::size_t kept = 0;
    for (const Entry& entry : std::span(entries_.get(), before)) {
      if (entry.address() != &object) entries_[kept++].copy(entry);
    }
    resize(kept);
    return before - kept;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Entry& entry : std::span(entries_.get(), size())) visit(entry.address());
  }

  void clear() {
    resize(0);
    entries_.reset();
    capacity_ = 0;
  }

 private:
  struct Entry {
    Word* address() const { return object.load(std::memory_order_relaxed); }
    void copy(const Entry& other) {
      object.store(other.address(), std::memory_order_relaxed);
      slot = other.slot;
    }

    std::atomic<Word*> object{nullptr};
    const StackSlot* slot = nullptr;
  };

  std::size_t size() const { return size_.load(std::memory_order_relaxed); }
  void resize(std::size_t size) { size_.store(size, std::memory_order_relaxed); }

  std::unique_ptr<Entry[]> entries_;
  std::atomic<std::size_t> size_{0};
  std::size_t capacity_ = 0;
};

}  // namespace fastlock_internal
