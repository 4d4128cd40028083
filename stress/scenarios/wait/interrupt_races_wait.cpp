// Wait: the interrupt comes between the waiter's look at its flag and its park. Losing it is a hang.
#include "harness/lock_under_test.hpp"

namespace stress::interrupt_races_wait {
namespace {

struct State {
  Lock lock;
  Lock::Thread waiter;
  Cue named;
  int message = 0;
};

int wait_for_interrupt(State& state) {
  const Held held(state.lock);
  state.waiter = Lock::current_thread();
  state.named.give();
  dawdle();
  try {
    for (;;) state.lock.wait();
  } catch (const Lock::Interrupted&) {
    return state.lock.hold_count() == 1 && !Lock::interrupted() ? state.message : -1;
  }
}

int interrupt(State& state) {
  state.named.await();
  dawdle();
  state.message = 1;
  state.waiter.interrupt();
  dawdle();
  return 0;
}

const Scenario scenario(actors(wait_for_interrupt, interrupt),
                        {{{1, 0}, acceptable, "the wait throws, with the lock held and the flag clear"},
                         {{0, 0}, forbidden, "the waiter misses a store from before the interrupt"}},
                        {.needs = Features::interrupt | Features::wait});

}  // namespace
}  // namespace stress::interrupt_races_wait
