// Runs a litmus test on the same machine as any program.
#include "explorer/litmus/litmus_run.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "explorer/search/exhaustive/exhaustive.hpp"
#include "explorer/search/schedule_loop.hpp"

namespace fastlock::explorer::litmus {
namespace {

constexpr std::uint64_t step_limit = 100'000;
constexpr std::size_t most_states = 1'000'000;

// Gives lw.aq and sw.rl their meaning. It has no state, so any number of machines may share it.
class Annotations final : public Interceptor {
 public:
  explicit Annotations(const Test& test) : test_(test) {}

  const Instruction* intercept(Address pc, ThreadId, bool) override {
    const auto found = test_.annotated.find(pc);
    return found == test_.annotated.end() ? nullptr : &found->second;
  }

 private:
  const Test& test_;
};

class LitmusStrategy final : public RandomStrategy {
 public:
  LitmusStrategy(const Test& test, std::uint64_t seed) : RandomStrategy(mix(seed) - 1), cells_(test.cells()) {}

  // In a program, contention is found as it runs. Some schedules here must find it too, so that herd7 checks that.
  std::uint64_t start_batch(std::uint64_t done) override {
    if (done % 16 == 0 || done % 16 >= 13) known_.contended = some_cells(done % 16 == 0 ? ~0ULL : mix(done));
    return 1;
  }

  void review(const Policy&, const Outcome& outcome) override {
    known_.expected_points = std::max(known_.expected_points, outcome.points);
  }

  bool contends_every_cell() const { return known_.contended.size() == cells_.size(); }

 private:
  std::vector<Address> some_cells(std::uint64_t chosen) const {
    std::vector<Address> addresses;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if ((chosen >> (i % 64)) & 1) addresses.push_back(cells_[i]);
    }
    return addresses;
  }

  std::vector<Address> cells_;
};

void record(const Test& test, BareMachine& machine, const Outcome& outcome, std::set<State>& states) {
  if (outcome.ending.verdict == Verdict::livelock) return;  // It has no final state, and herd7 leaves it out too.
  const std::string& what = outcome.ending.what;
  if (contains(what, "a store to") && contains(what, "permissions"))  // Only the code is read-only.
    throw Error(concat("P", outcome.thread, " needs self-modifying code, which the explorer does not model"));
  if (outcome.ending.verdict != Verdict::passed)
    throw Error(concat("P", outcome.thread, " does not run to its end: ", what));
  if (std::optional<State> state = final_state(test, machine)) states.insert(std::move(*state));
}

}  // namespace

std::uint64_t default_schedules(const Test& test) {
  return test.threads.size() <= 2 ? 3000 : 6000 * (test.threads.size() - 2);
}

std::set<State> run_test(const Test& test, std::uint64_t schedules, std::uint64_t seed) {
  Annotations annotations(test);
  const Launch launch{&test.assembled.program, &test.isa->cpus.back(), {}, {}, &annotations};
  BareMachine machine(launch, test.assembled.threads);
  std::set<State> states;
  LitmusStrategy strategy(test, seed);
  run_schedules(machine, strategy, {.schedules = schedules, .steps = step_limit}, [&](const Outcome& outcome) {
    // A spin on a cell that is not taken as contended is not known as one.
    if (outcome.ending.verdict != Verdict::limit || strategy.contends_every_cell())
      record(test, machine, outcome, states);
    return true;
  });
  return states;
}

AllStates exhaust_test(const Test& test, Bounds bounds, bool hashes_states) {
  Annotations annotations(test);
  const Launch launch{&test.assembled.program, &test.isa->cpus.back(), {}, {}, &annotations};
  BareMachine machine(launch, test.assembled.threads);
  machine.start_up();
  AllStates all;
  const ExhaustiveResult result = exhaust(machine, {.bounds = bounds,
                                                    .step_limit = step_limit,
                                                    .most_states = most_states,
                                                    .starts_small = false,
                                                    .hashes_states = hashes_states,
                                                    .at_end = [&] { record(test, machine, {}, all.states); }});
  if (result.finding) record(test, machine, result.finding->outcome, all.states);
  all.obstacle = result.finding ? "a schedule spins for ever, which ends the search" : result.obstacle;
  if (!result.finished) all.states.merge(run_test(test, default_schedules(test), 1));
  return all;
}

}  // namespace fastlock::explorer::litmus
