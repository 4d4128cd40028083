// Hash: in legacy mode a reader follows a header to its Guard, whose memory holds another header before and after.
#include "harness/lock_under_test.hpp"

namespace stress::payload_races_guard_reuse {
namespace {

struct State {
  fastlock::Header read{1};
  alignas(64) fastlock::Header other{2};
  Cue started;
};

[[gnu::noinline]] void guard(fastlock::Header& header) {
  const fastlock::Guard held(header);
  dawdle();
}

int guard_each(State& state) {
  guard(state.other);
  state.started.give();
  guard(state.read);
  guard(state.other);
  return 0;
}

int read_payload(State& state) {
  state.started.await();
  dawdle();
  return static_cast<int>(state.read.payload());
}

const Scenario scenario(actors(guard_each, read_payload),
                        {{{0, 1}, acceptable, "the reader gets its object's payload"},
                         {{0, 2}, forbidden, "the reader gets the other object's payload"}});

}  // namespace
}  // namespace stress::payload_races_guard_reuse
