// Contention: of two try_lock() calls on a free lock, at least one succeeds. In lightweight mode nothing inflates.
#include "harness/lock_under_test.hpp"

namespace stress::try_lock_race {
namespace {

int try_increment(Counter& counter) {
  if (!counter.lock.try_lock()) return 0;
  const Held held(counter.lock, std::adopt_lock);
  return add_one(counter.value);
}

const Scenario scenario(actors(try_increment, try_increment),
                        {{{1, 2}, acceptable, "the first actor is done before the second tries"},
                         {{2, 1}, acceptable, "the second actor is done before the first tries"},
                         {{1, 0}, interesting, "the second actor finds the lock held"},
                         {{0, 1}, interesting, "the first actor finds the lock held"},
                         {{0, 0}, forbidden, "both fail on a free lock"}},
                        {.needs = Features::try_lock});

}  // namespace
}  // namespace stress::try_lock_race
