// Contention: a thread takes the fast path while a successor wakes, so no bucket lock orders it after the last owner.
#include "harness/lock_under_test.hpp"
#include "support/mode.hpp"

namespace stress::hand_over_races_fast_lock {
namespace {

struct State {
  fastlock::Header header;
  Cue held;
  Cue contended;
  alignas(64) int value = 0;
};

int hand_over(State& state) {
  const fastlock::Guard held(state.header);
  state.held.give();
  for (int steps = 0; state.header.state() != fastlock::State::inflated; ++steps) back_off(steps);
  state.contended.give();
  return add_one(state.value);
}

int queue(State& state) {
  state.held.await();
  const fastlock::Guard held(state.header);
  return ++state.value;
}

int overtake(State& state) {
  fastlock::ThreadHandle::current();  // A thread's first lock would take the slow path.
  state.contended.await();
  for (int steps = 0; state.header.state() != fastlock::State::unlocked; ++steps) back_off(steps);
  const fastlock::Guard held(state.header);
  return ++state.value;
}

// Only lightweight mode unlocks the header while a successor wakes.
const Expect overtaking = conformance::by_mode(interesting, acceptable, acceptable);

const Scenario scenario(actors(hand_over, queue, overtake),
                        {{{1, 2, 3}, acceptable, "the successor is next"},
                         {{1, 3, 2}, overtaking, "the running thread overtakes the successor"}});

}  // namespace
}  // namespace stress::hand_over_races_fast_lock
