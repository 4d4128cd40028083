// Sets up the lock under test, and has the steps that scenarios share.
#include "harness/lock_under_test.hpp"

#include "support/watchdog.hpp"

namespace STRESS_LOCK_NAMESPACE {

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
  if (counter.lock.hold_count() != 0) return -1;
  if (!Lock::supports(Features::try_lock)) {
    counter.lock.lock();  // A lock that is still held shows as a hang.
  } else if (!counter.lock.try_lock()) {
    return -1;
  }
  counter.lock.unlock();
  return counter.value;
}

void set_up_lock(const Scenario& scenario, Sampling& sampling, bool watched) {
  using conformance::Form;
  const Form form = Lock::second_form() == Form::scoped ? Form::scoped : Form::plain;
  if (!scenario.limits.first_use) Lock::set_up(form, {.before = dawdle, .after = dawdle});
  conformance::need(scenario.limits.needs);
  sampling.before_batch = Lock::set_eager;
  sampling.after_batch = Lock::find_leftovers;
  if (!watched) return;
  conformance::start_watchdog(Lock::describe_threads);
  sampling.after_batch = [] {
    conformance::postpone_watchdog();
    return Lock::find_leftovers();
  };
}

}  // namespace STRESS_LOCK_NAMESPACE
