// Turns any std::chrono duration or time point into a deadline that the kernel can wait for, without overflow.
#pragma once

#include <chrono>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace fastlock_internal {

// Wide enough for the difference of any two chrono values, and exact for 64-bit nanosecond counts.
using WideNanoseconds = std::chrono::duration<long double, std::nano>;

template <class Clock>
concept KernelClock =
    std::is_same_v<Clock, std::chrono::steady_clock> || std::is_same_v<Clock, std::chrono::system_clock>;

template <class Clock, class Duration>
WideNanoseconds time_until(const std::chrono::time_point<Clock, Duration>& when) {
  return WideNanoseconds(when.time_since_epoch()) - WideNanoseconds(Clock::now().time_since_epoch());
}

class Deadline {
 public:
  static constexpr Deadline immediate() { return {0, false}; }
  static constexpr Deadline never() { return {latest, false}; }

  static Deadline after(WideNanoseconds delay) {
    if (saturate(delay) == 0) return immediate();
    return {saturate(delay + std::chrono::steady_clock::now().time_since_epoch()), false};
  }

  // For a clock that the kernel does not know this is an estimate, and the caller must ask that clock again.
  template <class Clock, class Duration>
  static Deadline at(const std::chrono::time_point<Clock, Duration>& when) {
    if constexpr (KernelClock<Clock>) {
      return {saturate(when.time_since_epoch()), std::is_same_v<Clock, std::chrono::system_clock>};
    } else {
      return after(time_until(when));
    }
  }

  template <class Clock, class Duration>
  static bool has_come(const std::chrono::time_point<Clock, Duration>& when) {
    return KernelClock<Clock> ? at(when).has_passed() : at(when).is_immediate();
  }

  bool is_immediate() const { return nanoseconds_ == 0; }
  bool is_never() const { return nanoseconds_ == latest; }
  bool on_system_clock() const { return on_system_clock_; }
  std::chrono::nanoseconds since_epoch() const { return std::chrono::nanoseconds(nanoseconds_); }

  bool has_passed() const {
    if (is_immediate() || is_never()) return is_immediate();
    return on_system_clock_ ? std::chrono::system_clock::now().time_since_epoch() >= since_epoch()
                            : std::chrono::steady_clock::now().time_since_epoch() >= since_epoch();
  }

 private:
  static constexpr std::int64_t latest = std::numeric_limits<std::int64_t>::max();

  constexpr Deadline(std::int64_t nanoseconds, bool on_system_clock)
      : nanoseconds_(nanoseconds), on_system_clock_(on_system_clock) {}

  // Rounds up, since a time-out may be late but never early. NaN gives 0.
  static std::int64_t saturate(WideNanoseconds time) {
    if (time.count() >= static_cast<long double>(latest)) return latest;
    return time.count() > 0 ? std::chrono::ceil<std::chrono::nanoseconds>(time).count() : 0;
  }

  std::int64_t nanoseconds_;
  bool on_system_clock_;
};

}  // namespace fastlock_internal
