// What the harness knows about fastlock beyond its adapter, and the steps that scenarios share.
#include "harness/lock_under_test.hpp"

#include "harness/atomics.hpp"
#include "harness/watchdog.hpp"
#include "spin_limits.hpp"

namespace stress {
namespace {

void set_spin_limits(bool eager) {
  using fastlock_internal::SpinLimits;
  fastlock_internal::spin_limits = eager ? SpinLimits{1, 1, 1, 1} : SpinLimits{};
}

std::string find_idle_monitors() {
  const std::size_t monitors = fastlock::stats().live_monitors;
  return monitors == 0 ? "" : std::to_string(monitors) + " monitors outlived their last user";
}

}  // namespace

int add_one(int& value) {
  const int seen = value;
  dawdle();
  return value = seen + 1;
}

int increment(Counter& counter) {
  const Held held(counter.lock);
  return add_one(counter.value);
}

void inflate(Lock& lock) { lock.wait_for(std::chrono::nanoseconds::zero()); }

int count_if_free(Counter& counter) {
  if (counter.lock.hold_count() != 0 || !counter.lock.try_lock()) return -1;
  counter.lock.unlock();
  return counter.value;
}

void set_up_lock(Sampling& sampling, bool watched) {
  conformance::select_atomics();
  Lock::set_up(Lock::has_scoped_form(), dawdle, dawdle);
  sampling.before_batch = set_spin_limits;
  sampling.after_batch = find_idle_monitors;
  if (!watched) return;
  conformance::start_watchdog();
  sampling.after_batch = [] {
    conformance::postpone_watchdog();
    return find_idle_monitors();
  };
}

}  // namespace stress
