// Modes: two threads are the first to use the library, and must agree on its mode. Only a first sample races on that.
#include "harness/lock_under_test.hpp"
#include "support/mode.hpp"

namespace stress::first_use_race {
namespace {

struct State {};

int state_when_held(State&) {
  fastlock::Header own;
  const fastlock::Guard held(own);
  dawdle();
  return static_cast<int>(own.state());
}

// Of the mode that the environment asks for.
const int wanted = static_cast<int>(
    conformance::by_mode(fastlock::State::fast_locked, fastlock::State::stack_locked, fastlock::State::inflated));

const Scenario scenario(actors(state_when_held, state_when_held),
                        {{{wanted, wanted}, acceptable, "both are in the mode that was asked for"}},
                        {.first_use = true});

}  // namespace
}  // namespace stress::first_use_race
