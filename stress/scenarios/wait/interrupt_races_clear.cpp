// Wait: a second interrupt comes while a thread clears its flag. It must set the flag again, or be seen with the first.
#include <atomic>

#include "harness/lock_under_test.hpp"

namespace stress::interrupt_races_clear {
namespace {

struct State {
  Lock::Thread poller;
  Cue named;
  Cue sent;
  alignas(64) std::atomic<int> message{0};
};

int poll(State& state) {
  state.poller = Lock::current_thread();
  state.poller.interrupt();
  state.named.give();
  dawdle();
  if (!Lock::interrupted()) return -1;
  const int message = state.message.load(std::memory_order_relaxed);
  state.sent.await();
  return 10 * message + (Lock::interrupted() ? 1 : 0);
}

int interrupt(State& state) {
  state.named.await();
  dawdle();
  state.message.store(1, std::memory_order_relaxed);
  state.poller.interrupt();
  state.sent.give();
  return 0;
}

const Scenario scenario(actors(poll, interrupt),
                        {{{1, 0}, acceptable, "the second interrupt comes after the first is cleared"},
                         {{11, 0}, interesting, "its message comes first, and then the interrupt"},
                         {{10, 0}, acceptable, "both interrupts are cleared at once"},
                         {{0, 0}, forbidden, "the second interrupt is lost"}},
                        {.needs = Features::interrupt});

}  // namespace
}  // namespace stress::interrupt_races_clear
