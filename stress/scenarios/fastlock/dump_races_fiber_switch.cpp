// Fibers: a dump reads a carrier's lock stack as it passes from a blocked fiber to the carrier itself. It must not give
// the fiber what the carrier holds.
#include "harness/lock_under_test.hpp"
#include "support/test_fiber.hpp"

namespace stress::dump_races_fiber_switch {
namespace {

struct State {
  fastlock::Header wanted;
  fastlock::Header own;
  Cue is_parking;
  Cue is_dumped;
};

// A park runs the carrier's own code, which lets the fiber in once the dump is over.
class Parker final : public fastlock::FiberParker {
 public:
  explicit Parker(State& state) : state_(state) {}

  fastlock::Fiber fiber{*this};

 private:
  void park() noexcept override {  // NOLINT(bugprone-exception-escape)
    state_.is_parking.give();
    dawdle();
    fiber.unmount();
    dawdle();
    state_.is_dumped.await();
    state_.wanted.unlock();
    fiber.mount();
  }
  void park_until(std::chrono::steady_clock::time_point) noexcept override {}
  void unpark() noexcept override {}

  State& state_;
};

int block(State& state) {
  Parker parker(state);
  state.wanted.lock();
  const conformance::Mounted mounted(parker.fiber);
  const fastlock::Guard own(state.own);
  const fastlock::Guard wanted(state.wanted);
  return 0;
}

int count_holds_of_fiber(State& state) {
  state.is_parking.await();
  const fastlock::ThreadDump dump = fastlock::thread_dump();
  state.is_dumped.give();
  const auto row = std::ranges::find(dump.threads, &state.wanted, &fastlock::ThreadDump::Thread::object);
  return row == dump.threads.end() || !dump.deadlocks.empty() ? -1 : static_cast<int>(row->holds.size());
}

const Scenario scenario(actors(block, count_holds_of_fiber), {{{0, 1}, acceptable, "the fiber has its own hold only"}},
                        {.schedules = 60, .has_fibers = true});

}  // namespace
}  // namespace stress::dump_races_fiber_switch
