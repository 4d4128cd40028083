// Contention: the owner releases and takes the lock again, while the thread that it woke is on its way.
#include "harness/lock_under_test.hpp"

namespace stress::relock_races_successor {
namespace {

int increment_twice(Counter& counter) {
  const int first = increment(counter);
  return 10 * first + increment(counter);
}

const Scenario scenario(actors(increment_twice, increment), {{{12, 3}, acceptable, "the second actor locks last"},
                                                             {{13, 2}, acceptable, "the second actor gets in between"},
                                                             {{23, 1}, acceptable, "the second actor locks first"}});

}  // namespace
}  // namespace stress::relock_races_successor
