// Modes: two threads are the first to use the library, and must agree on its mode. Only a first sample races on that.
#include "harness/lock_under_test.hpp"

namespace stress::first_use_race {
namespace {

struct State {};

int state_when_held(State&) {
  fastlock::Header own;
  const fastlock::Guard held(own);
  dawdle();
  return static_cast<int>(own.state());
}

constexpr Outcome both(fastlock::State state) { return {static_cast<int>(state), static_cast<int>(state)}; }

const Scenario scenario(actors(state_when_held, state_when_held),
                        {{both(fastlock::State::fast_locked), acceptable, "both are in lightweight mode"},
                         {both(fastlock::State::stack_locked), acceptable, "both are in legacy mode"},
                         {both(fastlock::State::inflated), acceptable, "both are in heavy mode"}},
                        {.first_use = true});

}  // namespace
}  // namespace stress::first_use_race
