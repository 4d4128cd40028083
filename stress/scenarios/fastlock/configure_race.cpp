// Modes: two threads call configure() at once, and only one may succeed. Only a first sample races on that.
#include <stdexcept>

#include "harness/lock_under_test.hpp"

namespace stress::configure_race {
namespace {

struct State {};

int configure(State&) {
  dawdle();
  try {
    fastlock::configure({});
    return 1;
  } catch (const std::logic_error&) {
    return 0;
  }
}

const Scenario scenario(actors(configure, configure),
                        {{{1, 0}, interesting, "the first actor's options hold"},
                         {{0, 1}, interesting, "the second actor's options hold"},
                         {{0, 0}, acceptable, "an earlier sample has fixed the options"},
                         {{1, 1}, forbidden, "each actor believes that its options hold"}},
                        {.first_use = true, .throws = true});

}  // namespace
}  // namespace stress::configure_race
