// Wait: a second interrupt comes while the waiter is using up the permit that the first one left. Losing it is a hang.
#include "harness/lock_under_test.hpp"

namespace stress::interrupt_twice {
namespace {

struct State {
  Lock lock;
  Lock::Thread waiter;
  Cue ready;
};

int wait_for_the_second(State& state) {
  const Held held(state.lock);
  state.waiter = Lock::current_thread();
  state.waiter.interrupt();
  if (!Lock::interrupted()) return -1;
  state.ready.give();
  try {
    for (;;) state.lock.wait();
  } catch (const Lock::Interrupted&) {
    return 1;
  }
}

int interrupt(State& state) {
  state.ready.await();
  dawdle();
  state.waiter.interrupt();
  dawdle();
  return 0;
}

const Scenario scenario(actors(wait_for_the_second, interrupt), {{{1, 0}, acceptable, "both interrupts arrive"}},
                        {.needs = Features::interrupt | Features::wait});

}  // namespace
}  // namespace stress::interrupt_twice
