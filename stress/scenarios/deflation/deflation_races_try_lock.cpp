// Deflation: try_lock() meets a monitor that is going away. Once the owner has left, it must succeed.
#include <atomic>

#include "harness/lock_under_test.hpp"

namespace stress::deflation_races_try_lock {
namespace {

struct State : Counter {
  Cue inflated;
  std::atomic<bool> released{false};
};

int deflate(State& state) {
  {
    const Held held(state.lock);
    inflate(state.lock);
    state.inflated.give();
    add_one(state.value);
  }
  state.released.store(true, std::memory_order_release);
  return 0;
}

int try_once(State& state) {
  state.inflated.await();
  dawdle();
  const bool known_free = state.released.load(std::memory_order_acquire);
  if (!state.lock.try_lock()) return known_free ? -1 : 0;
  const Held held(state.lock, std::adopt_lock);
  return ++state.value;
}

const Scenario scenario(actors(deflate, try_once),
                        {{{0, 2}, acceptable, "the owner has left"},
                         {{0, 0}, interesting, "the owner is still there"},
                         {{0, -1}, forbidden, "try_lock fails on a free lock"}},
                        {.needs = Features::wait | Features::try_lock});

}  // namespace
}  // namespace stress::deflation_races_try_lock
