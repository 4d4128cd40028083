// Fibers: one that holds a lock parks on a second, and takes that on another thread. A lost unpark is a hang.
#include "harness/lock_under_test.hpp"
#include "support/test_fiber.hpp"

namespace stress::fiber_moves_while_entering {
namespace {

struct State : Counter {
  Lock outer;
  Cue held;
};

int hold(State& state) {
  const Held held(state.lock);
  state.held.give();
  return add_one(state.value);
}

int enter(State& state) {
  conformance::TestFiber fiber;
  state.held.await();
  bool has_ended = fiber.start([&] {
    const Held outer(state.outer);
    increment(state);
  });
  const int moves = has_ended ? 0 : 1;
  for (; !has_ended; has_ended = fiber.resume_on_new_thread()) fiber.await_unpark();
  return moves;
}

int count(State& state) { return state.outer.try_lock() ? (state.outer.unlock(), count_if_free(state)) : -1; }

const Scenario scenario(actors(hold, enter).then(count),
                        {{{1, 0, 2}, acceptable, "the fiber does not park"},
                         {{1, 1, 2}, interesting, "the fiber moves"}},
                        {.has_fibers = true, .most_samples = 1000, .enough_overlaps = 2});

}  // namespace
}  // namespace stress::fiber_moves_while_entering
