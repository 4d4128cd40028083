// Deflation: a freed monitor's memory serves another object at once, while a thread still heads for the first.
#include "harness/lock_under_test.hpp"

namespace stress::deflation_races_reuse {
namespace {

struct State {
  Counter counters[2];
};

template <int First>
int visit_both(State& state) {
  for (const int index : {First, 1 - First, First}) {
    Counter& counter = state.counters[index];
    const Held held(counter.lock);
    inflate(counter.lock);
    add_one(counter.value);
  }
  return 0;
}

int both_counts(State& state) { return 10 * count_if_free(state.counters[0]) + count_if_free(state.counters[1]); }

const Scenario scenario(actors(visit_both<0>, visit_both<1>).then(both_counts),
                        {{{0, 0, 33}, acceptable, "each object has its three updates"}}, {.needs = Features::wait});

}  // namespace
}  // namespace stress::deflation_races_reuse
