// Fibers: a contender comes while the holder is on one thread, on none, or on another.
#include "harness/lock_under_test.hpp"
#include "support/test_fiber.hpp"

namespace stress::fiber_moves_while_holding {
namespace {

int hold_across_a_move(Counter& counter) {
  conformance::BlockingParker parker;
  fastlock::Fiber fiber(parker);
  fiber.mount();
  counter.lock.lock();
  const int seen = counter.value;
  fiber.unmount();
  dawdle();
  in_new_thread([&] {
    const conformance::Mounted mounted(fiber);
    counter.value = seen + 1;
    counter.lock.unlock();
  });
  return seen + 1;
}

const Scenario scenario(actors(hold_across_a_move, increment).then(count_if_free),
                        {{{1, 2, 2}, interesting, "the fiber locks first"},
                         {{2, 1, 2}, acceptable, "the thread locks first"}},
                        {.has_fibers = true, .most_samples = 1000, .enough_overlaps = 2});

}  // namespace
}  // namespace stress::fiber_moves_while_holding
