// Hash: a first hash changes the word between the load and the store of a lock or an unlock. Neither may be lost.
#include "harness/lock_under_test.hpp"

namespace stress::hash_races_lock {
namespace {

struct State : Counter {
  std::uint32_t hash = 0;
};

int try_then_increment(State& state) {
  if (!state.lock.try_lock()) return -1;
  state.lock.unlock();
  return increment(state);
}

int take_hash(State& state) {
  state.hash = state.lock.identity_hash();
  return state.hash != 0 ? 1 : 0;
}

int count_if_hash_stayed(State& state) { return state.lock.identity_hash() == state.hash ? count_if_free(state) : 0; }

const Scenario scenario(actors(try_then_increment, take_hash).then(count_if_hash_stayed),
                        {{{1, 1, 1}, acceptable, "the lock and the hash both survive"},
                         {{-1, 1, 0}, forbidden, "hashing makes try_lock fail on a free lock"},
                         {{1, 1, 0}, forbidden, "locking erases the hash"},
                         {{1, 1, -1}, forbidden, "hashing undoes the unlock"}},
                        {.needs = Features::hash | Features::try_lock});

}  // namespace
}  // namespace stress::hash_races_lock
