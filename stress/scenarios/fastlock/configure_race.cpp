// Modes: two threads call configure() at once, and only one may succeed. Only a first sample races on that.
#include <stdexcept>

#include "harness/lock_under_test.hpp"

namespace stress::configure_race {
namespace {

struct State {
  static inline unsigned samples_made = 0;
  bool is_first = samples_made++ == 0;
};

int configure(State&) {
  dawdle();
  try {
    fastlock::configure({});
    return 1;
  } catch (const std::logic_error&) {
    return 0;
  }
}

int is_first(State& state) { return state.is_first ? 1 : 0; }

const Scenario scenario(actors(configure, configure).then(is_first),
                        {{{1, 0, 1}, interesting, "the first actor's options hold"},
                         {{0, 1, 1}, interesting, "the second actor's options hold"},
                         {{0, 0, 0}, acceptable, "an earlier sample has fixed the options"},
                         {{0, 0, 1}, forbidden, "both actors lose"},
                         {{1, 1, 1}, forbidden, "each actor believes that its options hold"}},
                        {.first_use = true, .throws = true});

}  // namespace
}  // namespace stress::configure_race
