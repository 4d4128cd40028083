#include "support/futex_watch.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <array>
#include <cstdarg>

namespace conformance {
namespace {

thread_local const FutexWatch* watch = nullptr;

}  // namespace

void FutexWatch::during(const Callback<void()>& body) const {
  watch = this;
  body();
  watch = nullptr;
}

}  // namespace conformance

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker chooses these names.
extern "C" long __real_syscall(long number, ...);

// As syscall() itself does, this reads six arguments however many there are.
extern "C" __attribute__((no_sanitize_address)) long __wrap_syscall(long number, ...) {
  std::array<long, 6> arguments{};
  va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  const auto [address, operation, value, timeout, second_address, mask] = arguments;

  const conformance::FutexWatch* watch = number == SYS_futex ? conformance::watch : nullptr;
  const bool wakes = (operation & FUTEX_CMD_MASK) == FUTEX_WAKE;
  if (watch != nullptr && !wakes && watch->before_wait) watch->before_wait(timeout != 0);
  const long result = __real_syscall(number, address, operation, value, timeout, second_address, mask);
  if (watch != nullptr && wakes && watch->after_wake) watch->after_wake();
  return result;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
