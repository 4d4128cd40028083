// Wait: a waiter is interrupted and notified at once. It throws or it keeps its flag, but never both or neither.
#include "harness/lock_under_test.hpp"

namespace stress::interrupt_races_notify {
namespace {

struct State {
  Lock lock;
  Lock::Thread waiter;
  Cue named;
  Cue interrupt_sent;
};

int wait_once(State& state) {
  int threw = 0;
  try {
    const Held held(state.lock);
    state.waiter = Lock::current_thread();
    state.named.give();
    state.lock.wait();
  } catch (const Lock::Interrupted&) {
    threw = 10;
  }
  state.interrupt_sent.await();
  return threw + (Lock::interrupted() ? 1 : 0);
}

int interrupt_and_notify(State& state) {
  state.named.await();
  dawdle();
  state.waiter.interrupt();
  state.interrupt_sent.give();
  dawdle();
  const Held held(state.lock);
  state.lock.notify_one();
  return 0;
}

const Scenario scenario(actors(wait_once, interrupt_and_notify),
                        {{{10, 0}, acceptable, "the wait throws, and clears the flag"},
                         {{1, 0}, interesting_for_fastlock, "the notification wins, and the flag stays set"},
                         {{0, 0}, forbidden, "the interrupt is lost"},
                         {{11, 0}, forbidden, "the interrupt arrives twice"}},
                        {.needs = Features::interrupt | Features::wait});

}  // namespace
}  // namespace stress::interrupt_races_notify
