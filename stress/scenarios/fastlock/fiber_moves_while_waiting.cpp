// Fibers: a notification comes as the waiter parks or moves. It must wake on another thread with both of its holds.
#include "harness/lock_under_test.hpp"
#include "support/test_fiber.hpp"

namespace stress::fiber_moves_while_waiting {
namespace {

int wait_for_value(Counter& counter) {
  conformance::TestFiber fiber;
  int seen = 0;
  bool has_ended = fiber.start([&] {
    const Held outer(counter.lock);
    const Held inner(counter.lock);
    while (counter.value == 0) counter.lock.wait();
    seen = counter.value * static_cast<int>(counter.lock.hold_count());
  });
  const int sign = has_ended ? 1 : -1;
  for (; !has_ended; has_ended = fiber.resume_on_new_thread()) fiber.await_unpark();
  return seen * sign;
}

int notify(Counter& counter) {
  dawdle();
  const Held held(counter.lock);
  counter.lock.notify_one();
  return add_one(counter.value);
}

const Scenario scenario(actors(wait_for_value, notify).then(count_if_free),
                        {{{2, 1, 1}, acceptable, "the fiber does not park"},
                         {{-2, 1, 1}, interesting, "the fiber moves"}},
                        {.has_fibers = true, .most_samples = 1000, .enough_overlaps = 2});

}  // namespace
}  // namespace stress::fiber_moves_while_waiting
