// Contention: no store leaves its section late, and no load enters its section early.
#include "harness/lock_under_test.hpp"

namespace stress::guarded_pair {
namespace {

struct State {
  alignas(64) Lock lock;
  alignas(64) int first = 0;
  alignas(64) int second = 0;
};

int write_both(State& state) {
  const Held held(state.lock);
  state.first = 1;
  dawdle();
  state.second = 1;
  return 0;
}

int read_both(State& state) {
  const Held held(state.lock);
  const int second = state.second;
  dawdle();
  return state.first + second;
}

const Scenario scenario(actors(write_both, read_both), {{{0, 0}, acceptable, "the reader locks first"},
                                                        {{0, 2}, acceptable, "the writer locks first"},
                                                        {{0, 1}, forbidden, "the reader sees half of the section"}});

}  // namespace
}  // namespace stress::guarded_pair
