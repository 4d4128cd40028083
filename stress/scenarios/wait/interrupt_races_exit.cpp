// Wait: a thread ends as it is interrupted, and the next thread to start may inherit its memory.
#include "harness/lock_under_test.hpp"

namespace stress::interrupt_races_exit {
namespace {

struct State {
  Lock::Thread ending;
  Cue named;
  Cue sent;
};

int start_two_threads(State& state) {
  in_new_thread([&] {
    state.ending = Lock::current_thread();
    state.named.give();
    dawdle();
  });
  int interrupted = 0;
  in_new_thread([&] {
    Lock::current_thread();
    state.sent.await();
    interrupted = Lock::interrupted() ? 1 : 0;
  });
  return interrupted;
}

int interrupt(State& state) {
  state.named.await();
  dawdle();
  state.ending.interrupt();
  state.sent.give();
  return 0;
}

const Scenario scenario(actors(start_two_threads, interrupt),
                        {{{0, 0}, acceptable, "the interrupt ends with its thread"},
                         {{1, 0}, forbidden, "the next thread gets the interrupt"}},
                        // qemu-aarch64 leaks memory for each thread.
                        {.needs = Features::interrupt, .most_samples = 1000, .enough_overlaps = 2});

}  // namespace
}  // namespace stress::interrupt_races_exit
