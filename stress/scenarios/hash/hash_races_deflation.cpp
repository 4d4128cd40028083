// Hash: a first hash meets the header as it inflates or deflates.
#include "harness/lock_under_test.hpp"

namespace stress::hash_races_deflation {
namespace {

struct State : Counter {
  std::uint32_t hash = 0;
};

int inflate_and_deflate(State& state) {
  const Held held(state.lock);
  inflate(state.lock);
  return add_one(state.value);
}

int take_hash(State& state) {
  dawdle();
  state.hash = state.lock.identity_hash();
  return state.hash != 0 ? 1 : 0;
}

int count_if_hash_stayed(State& state) { return state.lock.identity_hash() == state.hash ? count_if_free(state) : 0; }

const Scenario scenario(actors(inflate_and_deflate, take_hash).then(count_if_hash_stayed),
                        {{{1, 1, 1}, acceptable, "the lock and the hash both survive"},
                         {{1, 1, 0}, forbidden, "inflation or deflation erases the hash"},
                         {{1, 1, -1}, forbidden, "hashing undoes the deflation"}},
                        {.needs = Features::hash | Features::wait});

}  // namespace
}  // namespace stress::hash_races_deflation
