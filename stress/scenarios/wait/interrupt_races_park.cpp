// Wait: a thread that is in the wait set, but not yet asleep, finds an interrupt's permit. It must then see the flag.
#include "harness/lock_under_test.hpp"

namespace stress::interrupt_races_park {
namespace {

struct State {
  Lock lock;
  Lock::Thread waiter;
  Cue named;
};

int wait_for_interrupt(State& state) {
  const Held held(state.lock);
  state.waiter = Lock::current_thread();
  state.named.give();
  try {
    for (;;) state.lock.wait();
  } catch (const Lock::Interrupted&) {
    return 1;
  }
}

int interrupt(State& state) {
  state.named.await();
  // The lock is free only once the waiter has given it up.
  for (int steps = 0; !state.lock.try_lock(); ++steps) back_off(steps);
  state.lock.unlock();
  state.waiter.interrupt();
  return 0;
}

const Scenario scenario(actors(wait_for_interrupt, interrupt), {{{1, 0}, acceptable, "the wait throws"}},
                        {.needs = Features::interrupt | Features::wait | Features::try_lock, .schedules = 1000});

}  // namespace
}  // namespace stress::interrupt_races_park
