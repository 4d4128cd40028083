// Contention: a release wakes one of two parked threads, and the next release must wake the other.
#include "harness/lock_under_test.hpp"

namespace stress::two_entrants {
namespace {

const Scenario scenario(actors(increment, increment, increment),
                        {{{1, 2, 3}, acceptable, "they lock in the order A, B, C"},
                         {{1, 3, 2}, acceptable, "they lock in the order A, C, B"},
                         {{2, 1, 3}, acceptable, "they lock in the order B, A, C"},
                         {{3, 1, 2}, acceptable, "they lock in the order B, C, A"},
                         {{2, 3, 1}, acceptable, "they lock in the order C, A, B"},
                         {{3, 2, 1}, acceptable, "they lock in the order C, B, A"}});

}  // namespace
}  // namespace stress::two_entrants
