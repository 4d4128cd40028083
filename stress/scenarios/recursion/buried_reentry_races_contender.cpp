// Recursion: the owner inflates for a re-entry below its newest lock (A, B, A) just as a contender inflates too.
#include "harness/lock_under_test.hpp"

namespace stress::buried_reentry_races_contender {
namespace {

int lock_a_b_a(Counter& counter) {
  Lock other;
  const Held outer(counter.lock);
  const int seen = counter.value;
  {
    const Held between(other);
    dawdle();
    const Held again(counter.lock);
    if (counter.lock.hold_count() != 2) return -1;
  }
  dawdle();
  return counter.value = seen + 1;
}

const Scenario scenario(actors(lock_a_b_a, increment).then(count_if_free),
                        {{{1, 2, 2}, acceptable, "the nesting actor locks first"},
                         {{2, 1, 2}, acceptable, "the contender locks first"}},
                        {.needs = Features::recursion});

}  // namespace
}  // namespace stress::buried_reentry_races_contender
