// Modes: a dump reads the holds of threads that are locking and blocking, and must not take them for a deadlock.
#include "harness/lock_under_test.hpp"

namespace stress::dump_races_locking {
namespace {

struct State {
  fastlock::Header outer;
  fastlock::Header inner;
};

int nest(State& state) {
  const fastlock::Guard outer(state.outer);
  dawdle();
  const fastlock::Guard inner(state.inner);
  const fastlock::Guard again(state.outer);
  return 0;
}

int count_deadlocks(State&) { return static_cast<int>(fastlock::thread_dump().deadlocks.size()); }

const Scenario scenario(actors(nest, nest, count_deadlocks), {{{0, 0, 0}, acceptable, "the dump sees no deadlock"}},
                        {.schedules = 40});

}  // namespace
}  // namespace stress::dump_races_locking
