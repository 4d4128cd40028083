// A scenario of the project's own: a try_lock that fails must not leave a ticket that nobody will give back.
#include "harness/lock_under_test.hpp"

namespace stress::try_lock_takes_no_ticket {
namespace {

int try_to_increment(Counter& counter) {
  if (!counter.lock.try_lock()) return 0;
  const Held held(counter.lock, std::adopt_lock);
  return add_one(counter.value);
}

const Scenario scenario(actors(increment, try_to_increment).then(count_if_free),
                        {{{1, 2, 2}, acceptable, "the try comes second"},
                         {{2, 1, 2}, acceptable, "the try comes first"},
                         {{1, 0, 1}, interesting, "the try finds the lock held"},
                         {{1, 0, -1}, forbidden, "the failed try has kept a ticket"}});

}  // namespace
}  // namespace stress::try_lock_takes_no_ticket
