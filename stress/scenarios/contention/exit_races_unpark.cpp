// Contention: a woken thread takes the lock and ends, while the thread that released it has yet to unpark it.
#include "harness/lock_under_test.hpp"

namespace stress::exit_races_unpark {
namespace {

struct State : Counter {
  Cue started;
};

int release(State& state) {
  state.started.await();
  return increment(state);
}

int increment_in_new_thread(State& state) {
  int result = 0;
  in_new_thread([&] {
    state.started.give();
    result = increment(state);
  });
  return result;
}

const Scenario scenario(actors(release, increment_in_new_thread),
                        {{{1, 2}, acceptable, "the short-lived thread locks last"},
                         {{2, 1}, acceptable, "the short-lived thread locks first"}},
                        {.most_samples = 2000, .enough_overlaps = 2});  // qemu-aarch64 leaks memory for each thread.

}  // namespace
}  // namespace stress::exit_races_unpark
