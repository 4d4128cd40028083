// Contention: the last user frees the object at once, so an unlock must not touch it after its releasing store.
#include <algorithm>
#include <new>

#include "harness/lock_under_test.hpp"

namespace stress::destroy_after_unlock {
namespace {

constexpr unsigned char poison = 0xa5;

struct State {
  alignas(Counter) unsigned char memory[sizeof(Counter)]{};
  Counter* counter = new (memory) Counter;
};

int use_and_drop(State& state) {
  const int users = increment(*state.counter);
  if (users == 2) {
    state.counter->~Counter();
    std::ranges::fill(state.memory, poison);
  }
  return users;
}

int count_touched_bytes(State& state) {
  return static_cast<int>(std::ssize(state.memory) - std::ranges::count(state.memory, poison));
}

const Scenario scenario(actors(use_and_drop, use_and_drop).then(count_touched_bytes),
                        {{{1, 2, 0}, acceptable, "the second actor frees the object"},
                         {{2, 1, 0}, acceptable, "the first actor frees the object"}});

}  // namespace
}  // namespace stress::destroy_after_unlock
