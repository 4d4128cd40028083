// Deflation: a thread takes the fast path the moment that a monitor has gone, so no bucket lock orders the two owners.
#include "harness/lock_under_test.hpp"

namespace stress::deflation_races_fast_lock {
namespace {

struct State {
  fastlock::Header header;
  Cue inflated;
  alignas(64) int value = 0;
};

int deflate(State& state) {
  const fastlock::Guard held(state.header);
  state.header.wait_for(std::chrono::nanoseconds::zero());
  state.inflated.give();
  return add_one(state.value);
}

int lock_once_unlocked(State& state) {
  fastlock::ThreadHandle::current();  // A thread's first lock would take the slow path.
  state.inflated.await();
  for (int steps = 0; state.header.state() != fastlock::State::unlocked; ++steps) back_off(steps);
  const fastlock::Guard held(state.header);
  return ++state.value;
}

const Scenario scenario(actors(deflate, lock_once_unlocked),
                        {{{1, 2}, acceptable, "the second owner sees the first one's update"},
                         {{1, 1}, forbidden, "an update is lost"}});

}  // namespace
}  // namespace stress::deflation_races_fast_lock
