// Deflation: the last user frees the monitor just as another thread, which saw the header inflated, looks it up.
#include "harness/lock_under_test.hpp"

namespace stress::deflation_races_enter {
namespace {

int increment_inflated(Counter& counter) {
  const Held held(counter.lock);
  inflate(counter.lock);
  return add_one(counter.value);
}

const Scenario scenario(actors(increment_inflated, increment_inflated).then(count_if_free),
                        {{{1, 2, 2}, acceptable, "the first actor counts first"},
                         {{2, 1, 2}, acceptable, "the second actor counts first"}},
                        {.needs = Features::wait});

}  // namespace
}  // namespace stress::deflation_races_enter
