// Makes a failing schedule as plain as it can be, by dropping choices while it still fails.
#include "explorer/search/shrink.hpp"

#include <algorithm>

#include "explorer/core/scripted_policy.hpp"
#include "explorer/machine/machine.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::uint64_t effort_per_stage = 15'000'000;  // Instructions.
constexpr std::uint64_t fewest_runs_per_stage = 10;
constexpr std::uint64_t most_random_schedules = 2000;
constexpr unsigned other_failures = 12;  // How many more are shrunk, in case the first is a poor place to start from.

std::size_t reorderings(const std::vector<Choice>& choices) {
  return static_cast<std::size_t>(
      std::ranges::count_if(choices, [](const Choice& choice) { return reorders(choice.kind); }));
}

std::pair<std::size_t, std::size_t> cost(const Outcome& outcome) {
  return {reorderings(outcome.choices), outcome.choices.size()};
}

// Follows a script, and also preempts the running thread at one point.
class OneMoreSwitch final : public Policy {
 public:
  OneMoreSwitch(std::vector<Choice> script, std::uint32_t point, std::size_t other)
      : script_(std::move(script)), point_(point), other_(other) {}

  std::uint32_t choose(const Choice& at, std::uint32_t count) override {
    const std::uint32_t value = script_.choose(at, count);
    if (value != 0 && reorders(at.kind)) last_reordering = points_;
    return value;
  }

  ThreadId choose_thread(const Choice& at, Turn turn, std::span<const ThreadId> runnable) override {
    if (points_++ != point_) return script_.choose_thread(at, turn, runnable);
    std::vector<ThreadId> others(runnable.begin(), runnable.end());
    std::erase(others, at.thread);
    has_more = other_ + 1 < others.size();
    return others[other_ % others.size()];
  }

  std::uint32_t last_reordering = 0;  // How many points came before it.
  bool has_more = false;              // Whether the point has more threads to try.

 private:
  ScriptedPolicy script_;
  std::uint32_t point_;
  std::size_t other_;
  std::uint32_t points_ = 0;
};

class Shrinker {
 public:
  Shrinker(const Launch& launch, const Finding& finding)
      : original_(finding.outcome),
        known_{finding.contended, original_.points},
        step_limit_(4 * original_.steps + 1'000'000),
        machine_(launch, finding.snapshot) {
    machine_.set_contended(finding.contended);
  }

  Shrunk run() {
    start_stage();
    Shrunk best{minimise(original_)};
    if (reorderings(best.outcome.choices) != 0) {
      start_stage();
      auto ordered = switch_instead_of_reordering(best.outcome);
      start_stage();
      if (!ordered) ordered = find_another(false, best.ordered_schedules);
      start_stage();
      if (ordered) best = {minimise(*ordered)};
    }
    start_stage();
    std::uint64_t tried = 0;
    for (unsigned i = 0; i < other_failures && best.outcome.choices.size() > 1; ++i) {
      const auto other = find_another(reorderings(best.outcome.choices) != 0, tried);
      if (!other) break;
      Outcome smaller = minimise(*other);
      if (cost(smaller) < cost(best.outcome)) best.outcome = std::move(smaller);
    }
    if (reorderings(best.outcome.choices) == 0) best.ordered_schedules = 0;
    return best;
  }

 private:
  void start_stage() { steps_ = runs_ = 0; }
  bool stage_is_spent() const { return steps_ > effort_per_stage && runs_ > fewest_runs_per_stage; }

  // Charges a schedule to the stage, and says whether it failed as the original did.
  bool failed_alike(const Outcome& outcome) {
    steps_ += outcome.steps;
    ++runs_;
    return outcome.ending.verdict == original_.ending.verdict && outcome.ending.code == original_.ending.code;
  }

  std::optional<Outcome> fails(Policy& policy) {
    Outcome outcome = machine_.run(policy, step_limit_);
    if (!failed_alike(outcome)) return std::nullopt;
    return outcome;
  }

  std::optional<Outcome> find_another(bool may_reorder, std::uint64_t& tried) {
    if (stage_is_spent()) return std::nullopt;
    std::optional<Outcome> found;
    RandomStrategy strategy(tried, known_, may_reorder);
    const Budget budget{.schedules = most_random_schedules - tried, .steps = step_limit_};
    run_schedules(machine_, strategy, budget, [&](const Outcome& outcome) {
      ++tried;
      if (failed_alike(outcome)) found = outcome;
      return !found && !stage_is_spent();
    });
    return found;
  }

  // A load that missed a store could often just have run before it. So drop the reorderings, and try a switch at each
  // point before them, nearest first. A random search can take thousands of schedules to hit that point.
  std::optional<Outcome> switch_instead_of_reordering(const Outcome& weak) {
    OneMoreSwitch unchanged(weak.choices, UINT32_MAX, 0);
    fails(unchanged);
    std::vector<Choice> script = weak.choices;
    std::erase_if(script, [](const Choice& choice) { return reorders(choice.kind); });
    for (std::uint32_t point = unchanged.last_reordering + 1; point-- > 0;) {
      bool has_more = true;
      for (std::size_t other = 0; has_more; ++other) {
        if (stage_is_spent()) return std::nullopt;
        OneMoreSwitch policy(script, point, other);
        if (auto outcome = fails(policy)) return outcome;
        has_more = policy.has_more;
      }
    }
    return std::nullopt;
  }

  // Replaces `best` if it fails more plainly without the choices that `dropped` picks by index.
  template <typename Dropped>
  bool improve(Outcome& best, Dropped dropped) {
    if (stage_is_spent()) return false;
    std::vector<Choice> script;
    for (std::size_t i = 0; i < best.choices.size(); ++i) {
      if (!dropped(i)) script.push_back(best.choices[i]);
    }
    return script.size() < best.choices.size() && improve_with(best, std::move(script));
  }

  bool improve_with(Outcome& best, std::vector<Choice> script) {
    ScriptedPolicy policy(std::move(script));
    auto outcome = fails(policy);
    if (!outcome || cost(*outcome) >= cost(best)) return false;
    best = std::move(*outcome);
    return true;
  }

  bool drop_runs(Outcome& best) {
    bool improved = false;
    for (std::size_t length = std::bit_ceil(best.choices.size()); length > 0; length /= 2) {
      for (std::size_t end = best.choices.size(); end > 0 && !stage_is_spent();
           end = std::min(best.choices.size(), end - std::min(end, length))) {
        improved |= improve(best, [&](std::size_t i) { return i < end && i + length >= end; });
      }
    }
    return improved;
  }

  // A switch away and the switch back may only go together.
  bool drop_pair(Outcome& best) {
    for (std::size_t second = 0; second < best.choices.size() && !stage_is_spent(); ++second) {
      for (std::size_t first = 0; first + 1 < second; ++first) {
        if (improve(best, [&](std::size_t i) { return i == first || i == second; })) return true;
      }
    }
    return false;
  }

  // A switch to a thread that soon switches again can go straight to the second thread.
  bool merge_switches(Outcome& best) {
    for (std::size_t second = 1; second < best.choices.size() && !stage_is_spent(); ++second) {
      if (best.choices[second - 1].kind != ChoiceKind::thread || best.choices[second].kind != ChoiceKind::thread)
        continue;
      std::vector<Choice> script = best.choices;
      script[second - 1].value = script[second].value;
      script.erase(script.begin() + static_cast<std::ptrdiff_t>(second));
      if (improve_with(best, std::move(script))) return true;
    }
    return false;
  }

  Outcome minimise(Outcome best) {
    improve(best, [&](std::size_t i) { return reorders(best.choices[i].kind); });
    for (std::size_t kind = 0; kind < choice_names.size(); ++kind) {
      improve(best, [&](std::size_t i) { return best.choices[i].kind == static_cast<ChoiceKind>(kind); });
    }
    while (drop_runs(best) || merge_switches(best) || drop_pair(best)) {
    }
    return best;
  }

  const Outcome& original_;
  Knowledge known_;
  std::uint64_t step_limit_;
  Machine machine_;
  std::uint64_t steps_ = 0;
  std::uint64_t runs_ = 0;
};

}  // namespace

Shrunk shrink(const Launch& launch, const Finding& finding) {
  if (finding.outcome.choices.empty() || !is_failure(finding.outcome.ending.verdict)) return {finding.outcome};
  return Shrinker(launch, finding).run();
}

}  // namespace fastlock::explorer
