// Inflation: a full lock stack pushes its oldest lock into a monitor, just as a contender inflates that lock.
#include <array>

#include "harness/lock_under_test.hpp"

namespace stress::overflow_races_contender {
namespace {

int hold_many(Counter& counter) {
  std::array<Lock, 9> others;
  const Held oldest(counter.lock);
  const int seen = counter.value;
  dawdle();
  for (Lock& other : others) other.lock();
  for (Lock& other : others) other.unlock();
  counter.value = seen + 1;
  return counter.lock.hold_count() == 1 ? seen + 1 : -1;
}

const Scenario scenario(actors(hold_many, increment).then(count_if_free),
                        {{{1, 2, 2}, acceptable, "the actor with many locks goes first"},
                         {{2, 1, 2}, acceptable, "the contender goes first"}});

}  // namespace
}  // namespace stress::overflow_races_contender
