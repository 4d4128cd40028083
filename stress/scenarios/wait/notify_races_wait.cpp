// Wait: the notification comes between the waiter's release of the lock and its park. Losing it is a hang.
#include "harness/lock_under_test.hpp"

namespace stress::notify_races_wait {
namespace {

struct State {
  Lock lock;
  int message = 0;
};

int receive(State& state) {
  const Held held(state.lock);
  const int waited = state.message == 0 ? 10 : 0;
  dawdle();
  while (state.message == 0) state.lock.wait();
  return waited + state.message;
}

int send(State& state) {
  const Held held(state.lock);
  state.message = 1;
  state.lock.notify_one();
  dawdle();
  state.message = 2;
  return 0;
}

const Scenario scenario(actors(receive, send),
                        {{{2, 0}, acceptable, "the message is there before the wait"},
                         {{12, 0}, interesting, "the waiter is notified"},
                         {{11, 0}, forbidden, "the waiter runs while the notifier has the lock"}},
                        {.needs = Features::wait});

}  // namespace
}  // namespace stress::notify_races_wait
