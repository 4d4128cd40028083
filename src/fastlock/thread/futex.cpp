#include "thread/futex.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <limits>

#include "fatal.hpp"

namespace fastlock_internal {
namespace {

// The kernel's timespec for the call, whatever the width of this program's time_t.
#ifdef SYS_futex
constexpr long futex_call = SYS_futex;
using KernelTime = long;
#else
constexpr long futex_call = SYS_futex_time64;
using KernelTime = std::int64_t;
#endif

struct KernelTimespec {
  KernelTime seconds;
  KernelTime nanoseconds;
};

KernelTimespec to_timespec(std::chrono::nanoseconds time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return {static_cast<KernelTime>(std::min<std::int64_t>(seconds.count(), std::numeric_limits<KernelTime>::max())),
          static_cast<KernelTime>((time - seconds).count())};
}

// Not inlined, so that no caller keeps the address of errno across a callback, in which a fiber may change thread.
[[gnu::noinline]] void call_futex(Futex& futex, int operation, std::uint32_t value, const KernelTimespec* deadline) {
  const int saved = errno;
  const long result =
      syscall(futex_call, &futex, operation | FUTEX_PRIVATE_FLAG, value, deadline, nullptr, FUTEX_BITSET_MATCH_ANY);
  if (result < 0 && errno != EAGAIN && errno != EINTR && errno != ETIMEDOUT) fatal("the futex system call failed");
  errno = saved;
}

}  // namespace

void futex_wait(Futex& futex, std::uint32_t expected, Deadline deadline) {
  const KernelTimespec until = to_timespec(deadline.since_epoch());
  const int clock = deadline.on_system_clock() ? FUTEX_CLOCK_REALTIME : 0;
  call_futex(futex, FUTEX_WAIT_BITSET | clock, expected, deadline.is_never() ? nullptr : &until);
}

void futex_wake_one(Futex& futex) { call_futex(futex, FUTEX_WAKE, 1, nullptr); }

}  // namespace fastlock_internal
