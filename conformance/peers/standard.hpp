// The standard library's nearest thing to a monitor: std::recursive_timed_mutex with a condition variable.
#pragma once

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>

class LockAdapter {
 public:
  void lock() { mutex_.lock(), ++holds_; }
  bool try_lock() { return mutex_.try_lock() && ++holds_; }
  bool try_lock_for(std::chrono::nanoseconds timeout) { return mutex_.try_lock_for(bounded(timeout)) && ++holds_; }
  void unlock() { --holds_, mutex_.unlock(); }

  void wait() {
    EveryHold every_hold{*this, holds_};
    condition_.wait(every_hold);
  }
  void wait_for(std::chrono::nanoseconds timeout) {
    EveryHold every_hold{*this, holds_};
    condition_.wait_for(every_hold, bounded(timeout));
  }
  void notify_one() { condition_.notify_one(); }
  void notify_all() { condition_.notify_all(); }

 private:
  // A condition variable unlocks only once.
  struct EveryHold {
    void lock() const {
      for (int hold = 0; hold < holds; ++hold) adapter.lock();
    }
    void unlock() const {
      for (int hold = 0; hold < holds; ++hold) adapter.unlock();
    }
    LockAdapter& adapter;
    int holds;
  };

  // The library adds a time-out to the present, with no check for overflow.
  static std::chrono::nanoseconds bounded(std::chrono::nanoseconds timeout) {
    return std::clamp<std::chrono::nanoseconds>(timeout, {}, std::chrono::years(100));
  }

  std::recursive_timed_mutex mutex_;
  std::condition_variable_any condition_;
  int holds_ = 0;
};
