// Whether a waiter should spin for a reply from the thread that it has just woken.
#pragma once

#include <algorithm>

namespace fastlock_internal {

// Waking a sleeping CPU takes tens of microseconds, so two threads that take turns gain much by staying awake. Others
// would only waste the time, so each spin that gets no reply makes the next one four times as rare.
class ReplySpin {
 public:
  // Calls spin(), which returns whether the reply came, unless earlier failures say to skip it.
  template <class Spin>
  void maybe(Spin spin) {
    if (skips_left_ > 0) {
      --skips_left_;
    } else {
      skips_left_ = skips_ = spin() ? 0 : std::min(4 * skips_ + 3, most_skips);
    }
  }

 private:
  static constexpr unsigned most_skips = 1023;

  unsigned skips_ = 0;
  unsigned skips_left_ = 0;
};

}  // namespace fastlock_internal
