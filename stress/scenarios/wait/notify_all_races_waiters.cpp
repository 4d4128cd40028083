// Wait: one notify_all() meets two threads, each before, in or after the start of its wait. Missing one is a hang.
#include "harness/lock_under_test.hpp"

namespace stress::notify_all_races_waiters {
namespace {

struct State : Counter {
  bool open = false;
};

int pass(State& state) {
  const Held held(state.lock);
  while (!state.open) state.lock.wait();
  return add_one(state.value);
}

int open(State& state) {
  dawdle();
  const Held held(state.lock);
  state.open = true;
  state.lock.notify_all();
  return state.value;
}

const Scenario scenario(actors(pass, pass, open),
                        {{{1, 2, 0}, acceptable, "the first waiter passes first"},
                         {{2, 1, 0}, acceptable, "the second waiter passes first"}},
                        {.needs = Features::wait});

}  // namespace
}  // namespace stress::notify_all_races_waiters
