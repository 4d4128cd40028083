// Contention: an unlock orders earlier loads too, even one whose value is first used after it.
#include "harness/lock_under_test.hpp"

namespace stress::load_before_unlock {
namespace {

struct State {
  alignas(64) Lock lock;
  alignas(64) int flags[2] = {};
};

template <int Own>
int set_and_look(State& state) {
  const Held held(state.lock);
  state.flags[Own] = 1;
  dawdle();
  return state.flags[1 - Own];
}

const Scenario scenario(actors(set_and_look<0>, set_and_look<1>),
                        {{{0, 1}, acceptable, "the first actor locks first"},
                         {{1, 0}, acceptable, "the second actor locks first"},
                         {{1, 1}, forbidden, "a load sees the next owner's store"},
                         {{0, 0}, forbidden, "the second owner misses the first one's store"}});

}  // namespace
}  // namespace stress::load_before_unlock
