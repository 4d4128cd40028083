// A control: the actors of guarded_increment, with no lock, must lose updates.
#include <atomic>

#include "harness/lock_under_test.hpp"

namespace stress::unguarded_increment {
namespace {

struct State {
  std::atomic<int> value{0};  // Relaxed, so that the race is defined and ThreadSanitizer lets it be.
};

int unguarded(State& state) {
  const int seen = state.value.load(std::memory_order_relaxed);
  dawdle();
  state.value.store(seen + 1, std::memory_order_relaxed);
  return seen + 1;
}

const Scenario scenario(actors(unguarded, unguarded), {{{1, 2}, acceptable, "the first actor goes first"},
                                                       {{2, 1}, acceptable, "the second actor goes first"},
                                                       {{1, 1}, race, "an update is lost"}});

}  // namespace
}  // namespace stress::unguarded_increment
