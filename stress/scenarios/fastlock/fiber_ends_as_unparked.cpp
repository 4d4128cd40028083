// Fibers: one times out and is destroyed just as an interrupt unparks it. No call may reach its parker after that.
#include "harness/lock_under_test.hpp"
#include "support/test_fiber.hpp"

namespace stress::fiber_ends_as_unparked {
namespace {

struct State {
  fastlock::Header header;
  fastlock::ThreadHandle fiber;
  Cue is_parked;
  int unparks = 0;
  int unparks_at_end = 0;
};

// Its parks end for no reason, and it has no lock of its own that could order anything.
class Parker final : public fastlock::FiberParker {
 public:
  explicit Parker(State& state) : state_(state) {}

 private:
  void park() noexcept override {}
  void park_until(std::chrono::steady_clock::time_point deadline) noexcept override {
    state_.is_parked.give();
    std::this_thread::sleep_until(deadline);
  }
  void unpark() noexcept override { add_one(state_.unparks); }

  State& state_;
};

int time_out(State& state) {
  const auto parker = std::make_unique<Parker>(state);
  {
    fastlock::Fiber fiber(*parker);
    state.fiber = fiber.handle();
    const conformance::Mounted mounted(fiber);
    const fastlock::Guard held(state.header);
    try {
      state.header.wait_for(short_time());
    } catch (const fastlock::Interrupted&) {  // NOLINT(bugprone-empty-catch)
    }
    state.is_parked.give();
  }
  return state.unparks_at_end = state.unparks;
}

int interrupt(State& state) {
  state.is_parked.await();
  state.fiber.interrupt();
  return 0;
}

int count_late_unparks(State& state) { return state.unparks - state.unparks_at_end; }

const Scenario scenario(actors(time_out, interrupt).then(count_late_unparks),
                        {{{0, 0, 0}, acceptable, "the fiber is not unparked"},
                         {{1, 0, 0}, interesting, "the unpark comes in time"}},
                        {.throws = true, .has_fibers = true});

}  // namespace
}  // namespace stress::fiber_ends_as_unparked
