// Recursion: the owner releases its older lock first, while a contender inflates one lock and then the other.
#include "harness/lock_under_test.hpp"

namespace stress::unordered_release_races_contender {
namespace {

struct State {
  Counter older;
  Counter newer;
};

int hand_over_hand(State& state) {
  state.older.lock.lock();
  const int first = add_one(state.older.value);
  state.newer.lock.lock();
  state.older.lock.unlock();
  const int second = add_one(state.newer.value);
  state.newer.lock.unlock();
  return 10 * first + second;
}

const Scenario scenario(actors(hand_over_hand, hand_over_hand),
                        {{{11, 22}, acceptable, "the first actor leads through both locks"},
                         {{22, 11}, acceptable, "the second actor leads through both locks"},
                         {{12, 21}, forbidden, "the second actor overtakes"},
                         {{21, 12}, forbidden, "the first actor overtakes"}});

}  // namespace
}  // namespace stress::unordered_release_races_contender
