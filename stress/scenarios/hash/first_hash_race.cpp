// Hash: two threads give an object its first hash at once, and must agree.
#include "harness/lock_under_test.hpp"

namespace stress::first_hash_race {
namespace {

struct State {
  Lock lock;
  std::uint32_t hashes[2] = {};
};

template <int Own>
int take_hash(State& state) {
  state.hashes[Own] = state.lock.identity_hash();
  dawdle();
  return state.hashes[Own] != 0 && state.lock.identity_hash() == state.hashes[Own] ? 1 : 0;
}

int agree(State& state) { return state.hashes[0] == state.hashes[1] ? 1 : 0; }

const Scenario scenario(actors(take_hash<0>, take_hash<1>).then(agree),
                        {{{1, 1, 1}, acceptable, "both see the same hash, and it stays"},
                         {{1, 1, 0}, forbidden, "each thread has a hash of its own"}},
                        {.needs = Features::hash});

}  // namespace
}  // namespace stress::first_hash_race
