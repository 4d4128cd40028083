// Wait: a notification reaches a waiter as it times out. If that waiter takes it and yet reports a time-out, the other
// waiter hangs.
#include "harness/lock_under_test.hpp"

namespace stress::notify_races_timeout {
namespace {

struct State {
  Lock lock;
  Cue waiting;
  bool sent = false;
};

int wait_briefly(State& state) {
  const Held held(state.lock);
  if (!state.lock.wait_for(short_time())) return 0;
  state.lock.notify_one();  // Passes it on.
  return 1;
}

int wait_for_good(State& state) {
  const Held held(state.lock);
  state.waiting.give();
  while (!state.sent) state.lock.wait();
  return 0;
}

int notify(State& state) {
  state.waiting.await();
  const Held held(state.lock);
  state.sent = true;
  state.lock.notify_one();
  return 0;
}

const Scenario scenario(actors(wait_briefly, wait_for_good, notify),
                        {{{0, 0, 0}, acceptable, "the brief wait times out"},
                         {{1, 0, 0}, interesting, "the brief wait is notified"}},
                        {.needs = Features::wait});

}  // namespace
}  // namespace stress::notify_races_timeout
