// Recursion: a contender inflates the lock while the owner adds and drops holds. No hold may be lost.
#include "harness/lock_under_test.hpp"

namespace stress::reentry_races_inflation {
namespace {

int nest(Counter& counter) {
  const Held outer(counter.lock);
  const int seen = counter.value;
  std::size_t deepest = 0;
  {
    const Held middle(counter.lock);
    dawdle();
    const Held inner(counter.lock);
    deepest = counter.lock.hold_count();
  }
  dawdle();
  counter.value = seen + 1;
  return deepest == 3 && counter.lock.hold_count() == 1 ? seen + 1 : -1;
}

const Scenario scenario(actors(nest, nest).then(count_if_free),
                        {{{1, 2, 2}, acceptable, "the first actor locks first"},
                         {{2, 1, 2}, acceptable, "the second actor locks first"}},
                        {.needs = Features::recursion});

}  // namespace
}  // namespace stress::reentry_races_inflation
