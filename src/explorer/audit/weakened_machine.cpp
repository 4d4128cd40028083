// Runs schedules of one launch with one site weakened, or with none, and sees which sites they execute.
#include "explorer/audit/weakened_machine.hpp"

#include <algorithm>
#include <utility>

#include "explorer/core/scripted_policy.hpp"
#include "explorer/search/sampler.hpp"

namespace fastlock::explorer {
namespace {

Launch intercepted(Launch launch, Interceptor* interceptor) {
  launch.interceptor = interceptor;
  return launch;
}

}  // namespace

WeakenedMachine::WeakenedMachine(const Launch& launch, const BarrierSites& sites,
                                 const std::shared_ptr<const Snapshot>& snapshot)
    : sites_(sites), launch_(intercepted(launch, this)), reach_(sites.all.size()), machine_(launch_, snapshot) {
  for (const auto& [pc, instruction] : sites.instructions) watched_[pc].instruction = &instruction;
  for (const Address pc : sites.entries) watched_[pc].is_entry = true;
  for (std::size_t site = 0; site < sites.all.size(); ++site) {
    for (const Copy& copy : sites.all[site].copies) watched_[copy.pc].sites.emplace_back(copy.call, site);
  }
}

// Returns the call by which the thread last entered one of the compiler's atomic functions, or zero.
Address WeakenedMachine::follow_calls(Address pc, ThreadId thread, bool is_entry) {
  if (sites_.entries.empty()) return 0;
  const std::size_t own = std::size_t{2} * thread;
  if (state.size() <= own) state.resize(own + 2);
  std::uint64_t& last_watched = state[own];  // Zero once a function has been entered from there.
  std::uint64_t& entered_from = state[own + 1];
  if (is_entry) entered_from = last_watched;
  last_watched = is_entry ? 0 : pc;
  return entered_from;
}

const Instruction* WeakenedMachine::intercept(Address pc, ThreadId thread, bool in_schedule) {
  const auto found = watched_.find(pc);
  if (found == watched_.end()) return sites_.looks_at_generated_code ? intercept_generated(pc, thread) : nullptr;
  Watched& watched = found->second;
  const Address entered_from = follow_calls(pc, thread, watched.is_entry);
  const Instruction* instruction = watched.instruction;
  for (const auto& [call, site] : watched.sites) {
    if (call != 0 && call != entered_from) continue;
    reach_[site] = std::max(reach_[site], in_schedule ? Survey::Reach::in_schedule : Survey::Reach::in_start_up);
    if (site != weakened_) continue;
    watched.weakened = without(sites_.all[site].ordering, *instruction);
    instruction = &watched.weakened;
  }
  return instruction;
}

const Instruction* WeakenedMachine::intercept_generated(Address pc, ThreadId thread) {
  GeneratedCodeWatch::Seen* seen = generated_.notice(machine_, pc, thread);
  if (seen == nullptr) return nullptr;
  if (!weakened_ || !machine_.has_snapshot()) return &seen->instruction;
  const BarrierSite& site = sites_.all[*weakened_];
  const auto own = site.generated.instructions.find(pc);
  if (own == site.generated.instructions.end() || own->second != seen->instruction) return &seen->instruction;
  reach_[*weakened_] = Survey::Reach::in_schedule;
  seen->weakened = without(site.ordering, seen->instruction);
  return &seen->weakened;
}

void WeakenedMachine::run(Strategy& strategy, const Budget& budget, const OutcomeVisitor& visit) {
  state.clear();
  run_schedules(machine_, strategy, budget, [&](const Outcome& outcome) {
    state.clear();
    return visit(outcome);
  });
}

Survey WeakenedMachine::survey(std::uint64_t schedules, std::uint64_t seed) {
  weakened_.reset();
  Sampler strategy(seed, Sampler::Batches::single);
  std::uint64_t most_steps = 0;
  run(strategy, {schedules}, [&](const Outcome& outcome) {
    if (outcome.ending.verdict != Verdict::passed) throw UnweakenedEnding{outcome.ending};
    most_steps = std::max(most_steps, outcome.steps);
    return outcome.had_choices;
  });
  return {reach_, strategy.learnt(), most_steps};
}

std::optional<Verdict> WeakenedMachine::search_without(std::size_t site, const Survey& survey, std::uint64_t schedules,
                                                       std::uint64_t seed) {
  weakened_ = site;
  Sampler strategy(seed, Sampler::Batches::single, survey.known);
  std::optional<Outcome> failure;
  run(strategy, {.schedules = schedules, .steps = survey.step_limit()}, [&](const Outcome& outcome) {
    if (is_failure(outcome.ending.verdict)) failure = outcome;
    return !failure;
  });
  if (!failure) return std::nullopt;
  require_pass_unweakened(*failure);
  return failure->ending.verdict;
}

ExhaustiveResult WeakenedMachine::exhaust_without(std::optional<std::size_t> site, const ExhaustiveOptions& options) {
  machine_.start_up();
  if (!machine_.has_snapshot()) {
    ExhaustiveResult none;
    none.obstacle = "the program starts no thread";
    return none;
  }
  weakened_ = site;
  ExhaustiveResult result = exhaust(machine_, options);
  if (!result.finding || !is_failure(result.finding->outcome.ending.verdict)) return result;
  if (!site) throw UnweakenedEnding{result.finding->outcome.ending};
  machine_.set_deadline(Clock::time_point::max());
  machine_.set_contended(result.finding->contended);
  require_pass_unweakened(result.finding->outcome);
  return result;
}

// The weakening is to blame only if the same choices pass without it.
void WeakenedMachine::require_pass_unweakened(const Outcome& failure) {
  weakened_.reset();
  ScriptedPolicy same_choices(failure.choices);
  const Ending ending = machine_.run(same_choices).ending;
  if (ending.verdict != Verdict::passed) throw UnweakenedEnding{ending};
}

}  // namespace fastlock::explorer
