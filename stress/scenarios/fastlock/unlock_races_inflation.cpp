// Inflation: the contender inflates the header just before, or just after, the owner's unlocking CAS.
#include "harness/lock_under_test.hpp"

namespace stress::unlock_races_inflation {
namespace {

struct State {
  fastlock::Header header;
  Cue held;
  int value = 0;
};

int own(State& state) {
  const fastlock::Guard held(state.header);
  state.held.give();
  add_one(state.value);
  return state.header.state() == fastlock::State::inflated ? 1 : 0;
}

int contend(State& state) {
  state.held.await();
  const fastlock::Guard held(state.header);
  return ++state.value;
}

int is_unlocked(State& state) { return state.header.state() == fastlock::State::unlocked ? 1 : 0; }

const Scenario scenario(actors(own, contend).then(is_unlocked),
                        {{{0, 2, 1}, acceptable, "the owner saw no monitor before it unlocked"},
                         {{1, 2, 1}, interesting, "the owner unlocked an inflated header"}});

}  // namespace
}  // namespace stress::unlock_races_inflation
