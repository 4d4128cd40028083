// Hash: the payload, the hash and the lock byte share one word, and a write to one must keep the others.
#include "harness/lock_under_test.hpp"

namespace stress::payload_races_hash_and_lock {
namespace {

struct State {
  fastlock::Header header{1};
  std::uint32_t hash = 0;
};

int lock_and_hash(State& state) {
  const fastlock::Guard held(state.header);
  dawdle();
  state.hash = state.header.identity_hash();
  return static_cast<int>(state.header.payload());
}

int set_payload(State& state) {
  state.header.set_payload(2);
  return static_cast<int>(state.header.payload());
}

int all_survive(State& state) {
  const bool unlocked = state.header.state() == fastlock::State::unlocked;
  return unlocked && state.header.payload() == 2 && state.header.identity_hash() == state.hash ? 1 : 0;
}

const Scenario scenario(actors(lock_and_hash, set_payload).then(all_survive),
                        {{{1, 2, 1}, acceptable, "the owner reads the old payload"},
                         {{2, 2, 1}, acceptable, "the owner reads the new payload"}});

}  // namespace
}  // namespace stress::payload_races_hash_and_lock
