// A control: with no barrier, a load can pass its thread's earlier store. The explorer must show that on every CPU.
#include <atomic>

#include "harness/lock_under_test.hpp"

namespace stress::store_buffering {
namespace {

struct State {
  struct alignas(64) Flag {
    std::atomic<int> value{0};
  } flags[2];
};

template <int Own>
int set_and_look(State& state) {
  state.flags[Own].value.store(1, std::memory_order_relaxed);
  dawdle();  // Also keeps the compiler from reordering the accesses.
  return state.flags[1 - Own].value.load(std::memory_order_relaxed);
}

const Scenario scenario(actors(set_and_look<0>, set_and_look<1>),
                        {{{0, 1}, acceptable, "the first actor goes first"},
                         {{1, 0}, acceptable, "the second actor goes first"},
                         {{1, 1}, acceptable, "both store before either looks"},
                         {{0, 0}, reordering, "each actor misses the other's store"}});

}  // namespace
}  // namespace stress::store_buffering
