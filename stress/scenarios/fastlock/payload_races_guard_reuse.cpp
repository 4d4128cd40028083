// Hash: in legacy mode a reader follows a header to its Guard, whose memory holds another header before and after.
#include <atomic>

#include "harness/lock_under_test.hpp"

namespace stress::payload_races_guard_reuse {
namespace {

struct State {
  fastlock::Header read{1};
  alignas(64) fastlock::Header other{2};
  alignas(64) std::atomic<int> reading{0};  // Relaxed, so that only the header orders the Guard's memory.
};

[[gnu::noinline]] void guard(State& state, fastlock::Header& header) {
  const fastlock::Guard held(header);
  for (int steps = 0; &header == &state.read && state.reading.load(std::memory_order_relaxed) == 0; ++steps) {
    back_off(steps);
  }
  dawdle();
}

int guard_each(State& state) {
  guard(state, state.other);
  guard(state, state.read);
  guard(state, state.other);
  return 0;
}

int read_payload(State& state) {
  for (int steps = 0; state.read.state() == fastlock::State::unlocked; ++steps) back_off(steps);
  state.reading.store(1, std::memory_order_relaxed);
  dawdle();
  return static_cast<int>(state.read.payload());
}

const Scenario scenario(actors(guard_each, read_payload),
                        {{{0, 1}, acceptable, "the reader gets its object's payload"},
                         {{0, 2}, forbidden, "the reader gets the other object's payload"}});

}  // namespace
}  // namespace stress::payload_races_guard_reuse
