// Wait: a thread that finds its flag set without waiting also sees what the interrupter did first (JLS 17.4.4).
#include "harness/lock_under_test.hpp"

namespace stress::interrupt_races_poll {
namespace {

struct State {
  Lock::Thread poller;
  Cue named;
  alignas(64) int message = 0;
};

int poll(State& state) {
  state.poller = Lock::current_thread();
  state.named.give();
  for (int steps = 0; !Lock::interrupted(); ++steps) back_off(steps);
  return state.message;
}

int interrupt(State& state) {
  state.named.await();
  state.message = 1;
  state.poller.interrupt();
  dawdle();
  return 0;
}

const Scenario scenario(actors(poll, interrupt),
                        {{{1, 0}, acceptable, "the message comes with the interrupt"},
                         {{0, 0}, forbidden, "the poller misses a store from before the interrupt"}},
                        {.needs = Features::interrupt});

}  // namespace
}  // namespace stress::interrupt_races_poll
