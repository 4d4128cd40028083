// Shares a time out among programs that run one after another.
#pragma once

#include <algorithm>
#include <optional>

#include "runner/process/process.hpp"

namespace fastlock::runner {

// Starting a program costs time too, more under QEMU, so each batch's share allows for what the earlier ones overran.
// A hang overruns by minutes, so no share is less than half of an even one.
class TimeBudget {
 public:
  explicit TimeBudget(Seconds total) : total_(total) {}

  // `remaining` counts the whole batch, and is the same for each program in it. The time runs from the first call.
  Seconds next_share(std::size_t remaining, Clock::time_point now) {
    if (!start_) {
      start_ = now;
      least_ = total_ / static_cast<double>(2 * remaining);
    }
    if (remaining != remaining_) {
      const Seconds spent = now - *start_;
      const Seconds overhead = shares_ > 0 ? (spent - granted_) / shares_ : Seconds::zero();
      share_ = std::max(least_, (total_ - spent) / static_cast<double>(remaining) - overhead);
      remaining_ = remaining;
    }
    granted_ += share_;
    ++shares_;
    return share_;
  }

 private:
  Seconds total_;
  std::optional<Clock::time_point> start_;
  Seconds least_{};
  Seconds granted_{};
  Seconds share_{};
  int shares_ = 0;
  std::size_t remaining_ = 0;
};

}  // namespace fastlock::runner
