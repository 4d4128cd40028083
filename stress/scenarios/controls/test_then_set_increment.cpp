// A control: a lock that tests and sets in two steps must lose updates.
#include <atomic>

#include "harness/lock_under_test.hpp"

namespace stress::test_then_set_increment {
namespace {

struct State {
  std::atomic<bool> taken{false};
  std::atomic<int> value{0};
};

int badly_guarded(State& state) {
  if (state.taken.load(std::memory_order_acquire)) return 0;
  dawdle();
  state.taken.store(true, std::memory_order_relaxed);
  const int seen = state.value.load(std::memory_order_relaxed);
  dawdle();
  state.value.store(seen + 1, std::memory_order_relaxed);
  state.taken.store(false, std::memory_order_release);
  return seen + 1;
}

const Scenario scenario(actors(badly_guarded, badly_guarded),
                        {{{1, 2}, acceptable, "the first actor goes first"},
                         {{2, 1}, acceptable, "the second actor goes first"},
                         {{1, 0}, acceptable, "the second actor finds the lock taken"},
                         {{0, 1}, acceptable, "the first actor finds the lock taken"},
                         {{1, 1}, race, "an update is lost"}});

}  // namespace
}  // namespace stress::test_then_set_increment
