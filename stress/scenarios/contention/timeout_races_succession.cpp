// Contention: the thread that a release chose to wake gives up instead. The thread behind it must still be woken.
#include "harness/lock_under_test.hpp"

namespace stress::timeout_races_succession {
namespace {

int hold_twice(Counter& counter) {
  increment(counter);
  increment(counter);
  return 0;
}

int try_briefly(Counter& counter) {
  if (!counter.lock.try_lock_for(short_time())) return 0;
  const Held held(counter.lock, std::adopt_lock);
  add_one(counter.value);
  return 1;
}

int queue_behind(Counter& counter) {
  dawdle();
  increment(counter);
  return 0;
}

const Scenario scenario(actors(hold_twice, try_briefly, queue_behind).then(count_if_free),
                        {{{0, 1, 0, 4}, acceptable, "the timed actor gets the lock"},
                         {{0, 0, 0, 3}, interesting, "the timed actor gives up"}},
                        {.needs = Features::timed});

}  // namespace
}  // namespace stress::timeout_races_succession
