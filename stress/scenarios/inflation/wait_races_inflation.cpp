// Inflation: the owner starts to wait, with two holds, just as a contender gives the lock an anonymous owner.
#include "harness/lock_under_test.hpp"

namespace stress::wait_races_inflation {
namespace {

struct State {
  Lock lock;
  Cue held;
  bool ready = false;
};

int wait_with_two_holds(State& state) {
  const Held outer(state.lock);
  const Held inner(state.lock);
  state.held.give();
  dawdle();
  while (!state.ready) state.lock.wait();
  return static_cast<int>(state.lock.hold_count());
}

int contend_and_notify(State& state) {
  state.held.await();
  const Held held(state.lock);
  state.ready = true;
  state.lock.notify_one();
  return static_cast<int>(state.lock.hold_count());
}

const Scenario scenario(actors(wait_with_two_holds, contend_and_notify),
                        {{{2, 1}, acceptable, "each actor has its own holds"}},
                        {.needs = Features::recursion | Features::wait});

}  // namespace
}  // namespace stress::wait_races_inflation
