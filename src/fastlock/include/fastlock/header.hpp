// Header, an object monitor in one word, and Guard, which holds it for a scope.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <utility>

#include "internal/attributes.h"
#include "internal/entry_points.hpp"
#include "state.hpp"

namespace fastlock {

// The caller does not hold the lock that it tried to unlock, wait on or notify. Nothing has changed.
class FASTLOCK_EXPORT IllegalMonitorState : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

// A wait ended because of ThreadHandle::interrupt(). The caller has all its holds, and its flag is clear.
class FASTLOCK_EXPORT Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A recursive lock with a wait set, as every Java object has (JLS 17.1, 17.2). All-zero is an unlocked Header.
//
//                  nobody holds it        the caller holds it       another thread holds it
// lock             takes it               adds a hold               blocks
// try_lock         takes it               adds a hold               returns false
// unlock           IllegalMonitorState    drops a hold              IllegalMonitorState
// wait, notify     IllegalMonitorState    waits, notifies           IllegalMonitorState
//
// The lock is not fair: a running thread may overtake one that is blocked. A time-out of zero or less expires at once,
// and one too large to represent never does. Locking and waiting may throw std::bad_alloc, and then change no hold.
//
// A Header may be destroyed or moved when no thread holds it or is in a call on it, even if the last unlock() has yet
// to return.
class Header {
 public:
  constexpr Header() noexcept = default;
  // Throws std::out_of_range unless the payload fits in 25 bits.
  constexpr explicit Header(std::uint32_t payload)
      : word_(fastlock_internal::HeaderWord().with_payload(fastlock_internal::checked_payload(payload))) {}
  Header(const Header&) = delete;
  Header& operator=(const Header&) = delete;

  FASTLOCK_INLINE void lock() {
    if (!fastlock_internal::lock_inline(word_)) fastlock_internal::lock_slow(word_, Deadline::never());
  }

  // Never fails on a lock that is free.
  [[nodiscard]] FASTLOCK_INLINE bool try_lock() {
    return fastlock_internal::lock_inline(word_) || fastlock_internal::lock_slow(word_, Deadline::immediate());
  }

  template <class Rep, class Period>
  [[nodiscard]] FASTLOCK_INLINE bool try_lock_for(const std::chrono::duration<Rep, Period>& timeout) {
    return fastlock_internal::lock_inline(word_) || fastlock_internal::lock_slow(word_, Deadline::after(timeout));
  }

  template <class Clock, class Duration>
  [[nodiscard]] FASTLOCK_INLINE bool try_lock_until(const std::chrono::time_point<Clock, Duration>& when) {
    while (!fastlock_internal::lock_inline(word_) && !fastlock_internal::lock_slow(word_, Deadline::at(when))) {
      if (is_over(when)) return false;
    }
    return true;
  }

  // Locks may be released in any order.
  FASTLOCK_INLINE void unlock() {
    if (!fastlock_internal::unlock_inline(word_)) fastlock_internal::unlock_slow(word_);
  }

  // Gives up every hold until a notification, an interrupt or the time-out, and has them all again when it returns or
  // throws. Throws Interrupted, at once if the caller's flag is already set.
  void wait() { fastlock_internal::wait_for_notification(word_, Deadline::never()); }

  template <class Rep, class Period>
  std::cv_status wait_for(const std::chrono::duration<Rep, Period>& timeout) {
    return status(fastlock_internal::wait_for_notification(word_, Deadline::after(timeout)));
  }

  template <class Clock, class Duration>
  std::cv_status wait_until(const std::chrono::time_point<Clock, Duration>& when) {
    return status(fastlock_internal::wait_for_notification(word_, Deadline::at(when)) || !is_over(when));
  }

  // These wait until ready() holds, which they call with the lock held. The timed ones return its last value.
  template <class Predicate>
  void wait(Predicate ready) {
    wait_until(std::chrono::steady_clock::time_point::max(), std::move(ready));
  }

  template <class Rep, class Period, class Predicate>
  bool wait_for(const std::chrono::duration<Rep, Period>& timeout, Predicate ready) {
    return wait_until(std::chrono::steady_clock::time_point(Deadline::after(timeout).since_epoch()), std::move(ready));
  }

  template <class Clock, class Duration, class Predicate>
  bool wait_until(const std::chrono::time_point<Clock, Duration>& when, Predicate ready) {
    fastlock_internal::require_owner_to_wait(word_);
    while (!ready()) {
      // Notifications that keep coming must not keep the caller here past its deadline.
      if (wait_until(when) == std::cv_status::timeout || Deadline::has_come(when)) return static_cast<bool>(ready());
    }
    return true;
  }

  // A notified thread returns from its wait once it has the lock again.
  void notify_one() { fastlock_internal::notify(word_, false); }
  void notify_all() { fastlock_internal::notify(word_, true); }

  // 31 bits, never 0, and the same for the life of the object. Different objects may share a value.
  std::uint32_t identity_hash() {
    const fastlock_internal::HeaderWord seen = word_.load();
    if (seen.is_displaced() || seen.hash() == 0) [[unlikely]]
      return fastlock_internal::identity_hash_slow(word_);
    return seen.hash();
  }

  // 25 bits for the embedder. Any thread may read or set them at any time; neither orders other memory.
  std::uint32_t payload() const noexcept {
    const fastlock_internal::HeaderWord seen = word_.load();
    if (seen.is_displaced()) [[unlikely]]
      return fastlock_internal::read_displaced(word_).payload();
    return seen.payload();
  }

  // Throws std::out_of_range unless the payload fits.
  void set_payload(std::uint32_t payload) {
    fastlock_internal::write_payload(word_, fastlock_internal::checked_payload(payload));
  }

  // The calling thread's holds.
  std::size_t hold_count() const noexcept { return fastlock_internal::count_holds(word_); }

  // For tests and diagnostics: other threads may change it at any moment.
  State state() const noexcept { return word_.load().state(); }

 private:
  friend class Guard;
  using Deadline = fastlock_internal::Deadline;

  // After a time-out: the kernel has measured its own clocks, and any other must be asked.
  template <class Clock, class Duration>
  static bool is_over(const std::chrono::time_point<Clock, Duration>& when) {
    return fastlock_internal::KernelClock<Clock> || Deadline::has_come(when);
  }

  static std::cv_status status(bool in_time) { return in_time ? std::cv_status::no_timeout : std::cv_status::timeout; }

  // Mutable because reading a displaced header pins it for a moment.
  mutable fastlock_internal::Word word_;
};

// Holds a lock for a scope. It must be destroyed by the thread that made it, while that thread has a hold to release;
// otherwise the program ends. The object must stay in place meanwhile.
class Guard {
 public:
  // NOLINTBEGIN(clang-analyzer-optin.cplusplus.UninitializedObject,bugprone-exception-escape): both are meant.
  [[nodiscard]] FASTLOCK_INLINE explicit Guard(Header& header) : word_(header.word_) {
    if (!fastlock_internal::lock_inline(word_)) fastlock_internal::guard_lock_slow(word_, slot_);
  }
  FASTLOCK_INLINE ~Guard() {
    if (!fastlock_internal::unlock_inline(word_)) fastlock_internal::guard_unlock_slow(word_, slot_);
  }
  // NOLINTEND(clang-analyzer-optin.cplusplus.UninitializedObject,bugprone-exception-escape)
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;

 private:
  fastlock_internal::Word& word_;
  fastlock_internal::StackSlot slot_;  // Written in Mode::legacy only.
};

}  // namespace fastlock
