// Hash: two new threads hash an object each. Were they given one id, they would draw equal hashes and share locks.
#include <algorithm>

#include "harness/lock_under_test.hpp"

namespace stress::first_hashes_differ {
namespace {

struct State {
  std::uint32_t hashes[2][2] = {};
};

template <int Own>
int hash_in_new_thread(State& state) {
  in_new_thread([&] {
    for (std::uint32_t& hash : state.hashes[Own]) hash = fastlock::Header().identity_hash();
  });
  return 0;
}

int differ(State& state) { return std::ranges::equal(state.hashes[0], state.hashes[1]) ? 0 : 1; }

const Scenario scenario(actors(hash_in_new_thread<0>, hash_in_new_thread<1>).then(differ),
                        {{{0, 0, 1}, acceptable, "each thread has a sequence of its own"},
                         {{0, 0, 0}, forbidden, "the threads draw the same sequence"}},
                        {.most_samples = 1000, .enough_overlaps = 2});  // qemu-aarch64 leaks memory for each thread.

}  // namespace
}  // namespace stress::first_hashes_differ
