// Contention: a timed lock gives up just as the owner leaves. It must not take the monitor from under the owner,
// nor leave one behind.
#include "harness/lock_under_test.hpp"

namespace stress::timeout_races_unlock {
namespace {

int try_briefly(Counter& counter) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (!counter.lock.try_lock_for(short_time())) continue;
    const Held held(counter.lock, std::adopt_lock);
    return add_one(counter.value);
  }
  return 0;
}

const Scenario scenario(actors(increment, try_briefly).then(count_if_free),
                        {{{1, 2, 2}, acceptable, "the owner leaves in time"},
                         {{2, 1, 2}, acceptable, "the timed actor locks first"},
                         {{1, 0, 1}, interesting, "the timed actor gives up"}},
                        {.needs = Features::timed});

}  // namespace
}  // namespace stress::timeout_races_unlock
