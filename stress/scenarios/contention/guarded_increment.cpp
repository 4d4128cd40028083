// Contention: the lock hands a plain variable from one owner to the next, by the fast path or through a monitor.
#include "harness/lock_under_test.hpp"

namespace stress::guarded_increment {
namespace {

const Scenario scenario(actors(increment, increment).then(count_if_free),
                        {{{1, 2, 2}, acceptable, "the first actor locks first"},
                         {{2, 1, 2}, acceptable, "the second actor locks first"},
                         {{1, 1, 1}, forbidden, "an update is lost"}});

}  // namespace
}  // namespace stress::guarded_increment
