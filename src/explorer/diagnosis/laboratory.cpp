// Runs experiments on a failing program.
#include "explorer/diagnosis/laboratory.hpp"

#include "explorer/core/scripted_policy.hpp"
#include "explorer/hotspot/java_runtime.hpp"
#include "explorer/search/sampler.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::uint64_t most_steps_to_run_on = 100'000'000;

std::uint64_t far_more_steps_than(const Outcome& outcome) { return 4 * outcome.steps + 1'000'000; }

Launch with_interceptor(Launch launch, Interceptor* interceptor) {
  launch.interceptor = interceptor;
  return launch;
}

void strengthen(Instruction& instruction, Remedy::Kind kind) {
  Order& order = instruction.order;
  if (kind == Remedy::Kind::acquire) {
    order.acquire = order.after_releases = true;
    order.no_result = false;
    instruction.late = {};
  }
  if (kind == Remedy::Kind::release) order.release = true;
  if (kind == Remedy::Kind::fence) instruction.follows_fence = true;
  if (kind == Remedy::Kind::lock) order.locked = instruction.follows_fence = true;
}

}  // namespace

// Follows another policy, except that it lets a thread finish its window.
class Laboratory::HeldWindows final : public Policy {
 public:
  HeldWindows(Policy& usual, std::map<ThreadId, Progress>& threads) : usual_(usual), threads_(threads) {}

  std::uint32_t choose(const Choice& at, std::uint32_t count) override { return usual_.choose(at, count); }
  std::uint32_t choose_again(const Choice& at, std::uint32_t count) override { return usual_.choose_again(at, count); }

  ThreadId choose_before(const Choice& at, const Upcoming& upcoming, std::span<const ThreadId> runnable) override {
    const auto found = threads_.find(at.thread);
    if (found == threads_.end()) return usual_.choose_before(at, upcoming, runnable);
    // The instruction has yet to run, so it has neither opened nor closed a window.
    const Progress& progress = found->second;
    const bool is_held = progress.pc == upcoming.pc ? progress.was_held : progress.window_points != 0;
    return is_held ? nobody : usual_.choose_before(at, upcoming, runnable);
  }

  ThreadId choose_thread(const Choice& at, Turn turn, std::span<const ThreadId> runnable) override {
    const auto found = threads_.find(at.thread);
    if (found == threads_.end() || found->second.window_points == 0 || turn == Turn::blocked)
      return usual_.choose_thread(at, turn, runnable);
    --found->second.window_points;
    return at.thread;
  }

 private:
  Policy& usual_;
  std::map<ThreadId, Progress>& threads_;
};

Laboratory::Laboratory(const Launch& launch, const std::shared_ptr<const Snapshot>& snapshot)
    : launch_(with_interceptor(launch, this)), machine_(launch_, snapshot) {
  if (launch.harness) log_.set_runtime(hotspot::java_runtime(machine_, isa()));
}

void Laboratory::set_contended(const std::vector<Address>& cells) {
  if (cells != contended_) machine_.set_contended(contended_ = cells);
}

void Laboratory::limit_steps_by(const Outcome& failure) {
  step_limit_ = far_more_steps_than(failure);
  one_may_run_on_ = true;
}

const Instruction& Laboratory::instruction_at(Address pc) {
  if (!watched_.contains(pc)) watched_[pc] = machine_.hand_to_interceptor(pc);
  return watched_.at(pc);
}

void Laboratory::watch(const CodePlace& place) {
  instruction_at(place.pc);
  if (place.call == 0) return;
  const Address after = place.call + instruction_at(place.call).size;
  instruction_at(after);
  calls_by_return_[after] = place.call;
}

void Laboratory::apply(std::vector<Change> changes) {
  changes_ = std::move(changes);
  for (const Change& change : changes_) {
    for (const CodePlace& place : change.places) watch(place);
    for (const CodePlace& place : change.openings) watch(place);
  }
}

const Instruction* Laboratory::intercept(Address pc, ThreadId thread, bool) {
  const auto found = watched_.find(pc);
  if (found == watched_.end()) return nullptr;
  if (changes_.empty()) return &found->second;
  Progress& progress = threads_[thread];
  progress.pc = pc;
  progress.was_held = progress.window_points != 0;
  if (const auto call = calls_by_return_.find(pc); call != calls_by_return_.end()) progress.calls.erase(call->second);
  if (found->second.is_call) progress.calls.insert(pc);
  const auto is_here = [&](const CodePlace& place) {
    return place.pc == pc && (place.call == 0 || progress.calls.contains(place.call)) &&
           (place.bytecode == 0 || place.bytecode == log_.runtime()->current_bytecode());
  };
  changed_ = found->second;
  for (const Change& change : changes_) {
    if (std::ranges::any_of(change.places, is_here)) {
      strengthen(changed_, change.kind);
      progress.window_points = 0;
    }
    if (std::ranges::any_of(change.openings, is_here)) progress.window_points = change.window_points;
  }
  return &changed_;
}

Outcome Laboratory::run(Policy& policy, std::uint64_t most_steps) {
  threads_.clear();
  HeldWindows held(policy, threads_);
  Outcome outcome =
      machine_.run(held, std::min(most_steps, step_limit_ + (one_may_run_on_ ? most_steps_to_run_on : 0)));
  if (outcome.steps > step_limit_ && outcome.steps < most_steps && std::exchange(one_may_run_on_, false)) {
    if (outcome.ending.verdict == Verdict::passed) step_limit_ = far_more_steps_than(outcome);
    if (is_failure(outcome.ending.verdict)) step_limit_ = outcome.steps + 1;  // So that it can be run again.
  }
  return outcome;
}

Outcome Laboratory::run(const std::vector<Choice>& choices) {
  ScriptedPolicy policy(choices);
  return run(policy);
}

Outcome Laboratory::observe(Policy& policy) {
  machine_.set_log(&log_);
  Outcome outcome = run(policy);
  machine_.set_log(nullptr);
  return outcome;
}

Outcome Laboratory::observe(const std::vector<Choice>& choices) {
  ScriptedPolicy policy(choices);
  return observe(policy);
}

std::optional<Outcome> Laboratory::search(Trial& trial, const std::function<bool(const Outcome&)>& wanted) {
  const std::vector<Address> before = contended_;
  const std::uint64_t most = std::exchange(trial.schedules, 0);
  Sampler sampler(trial.seed, Sampler::Batches::single, {before}, trial.may_reorder);
  for (std::uint64_t done = 0, steps = 0; trial.schedules < most && steps < trial.steps; ++done) {
    sampler.start_batch(done);
    set_contended(sampler.contended());
    const std::unique_ptr<Policy> policy = sampler.policy(done + 1);
    Outcome outcome = run(*policy, trial.steps_of_each);
    if (outcome.ending.verdict != Verdict::limit) ++trial.schedules;
    if (wanted(outcome)) return outcome;
    steps += outcome.steps + 1;
    sampler.review(*policy, outcome);
  }
  set_contended(before);
  return std::nullopt;
}

// Reading the symbols again would cost more than many schedules.
const Names& Laboratory::names() {
  const auto is_same = [](const Module& a, const Module& b) { return a.begin == b.begin && a.path == b.path; };
  if (!names_ || !std::ranges::equal(modules_, machine_.modules(), is_same)) {
    modules_ = machine_.modules();
    names_.emplace(modules_, log_);
  }
  return *names_;
}

}  // namespace fastlock::explorer
