// Runs schedules of one launch with one site weakened, or with none, and sees which sites they execute.
#include "explorer/audit/weakened_machine.hpp"
#include "explorer/core/scripted_policy.hpp"
#include "explorer/search/random_policy.hpp"

#include <algorithm>
#include <utility>

namespace fastlock::explorer {

WeakenedMachine::WeakenedMachine(const Launch& launch, const BarrierSites& sites)
    : sites_(sites),
      launch_{launch.program, launch.cpu, launch.arguments, launch.environment, this},
      reach_(sites.all.size()),
      machine_(launch_) {
  for (const auto& [pc, instruction] : sites.instructions) watched_[pc].instruction = &instruction;
  for (const Address pc : sites.entries) watched_[pc].is_entry = true;
  for (std::size_t site = 0; site < sites.all.size(); ++site) {
    for (const Copy& copy : sites.all[site].copies) watched_[copy.pc].sites.emplace_back(copy.call, site);
  }
}

const Instruction* WeakenedMachine::intercept(Address pc, ThreadId thread, bool in_schedule) {
  const auto found = watched_.find(pc);
  if (found == watched_.end()) return nullptr;
  const Watched& watched = found->second;
  if (calls_.size() <= thread) calls_.resize(thread + 1);
  Calls& calls = calls_[thread];
  if (watched.is_entry) {
    calls.entered_from = std::exchange(calls.last_watched, 0);
  } else {
    calls.last_watched = pc;
  }

  const Instruction* instruction = watched.instruction;
  for (const auto& [call, site] : watched.sites) {
    if (call != 0 && call != calls.entered_from) continue;
    reach_[site] = std::max(reach_[site], in_schedule ? Survey::Reach::in_schedule : Survey::Reach::in_start_up);
    if (site != weakened_) continue;
    weakened_instruction_ = without(sites_.all[site].ordering, *instruction);
    instruction = &weakened_instruction_;
  }
  return instruction;
}

Outcome WeakenedMachine::run(Policy& policy, std::uint64_t step_limit) {
  calls_.clear();
  return machine_.run(policy, step_limit);
}

void WeakenedMachine::learn(const Outcome& outcome, Survey& survey) {
  survey.expected_points = (3 * survey.expected_points + outcome.points) / 4 + 1;
  if (outcome.learnt.empty()) return;
  survey.contended.insert(survey.contended.end(), outcome.learnt.begin(), outcome.learnt.end());
  std::ranges::sort(survey.contended);
  machine_.set_contended(survey.contended);
}

Survey WeakenedMachine::survey(std::uint64_t schedules, std::uint64_t seed) {
  Survey survey;
  weakened_.reset();
  machine_.set_contended({});
  for (std::uint64_t number = 1; number <= schedules; ++number) {
    RandomPolicy policy(mix(mix(seed) + number), survey.expected_points, true);
    const Outcome outcome = run(policy, limits::steps);
    if (outcome.ending.verdict != Verdict::passed) throw UnweakenedEnding{outcome.ending};
    learn(outcome, survey);
    survey.most_steps = std::max(survey.most_steps, outcome.steps);
    if (!outcome.started_threads) break;
  }
  survey.reach = reach_;
  return survey;
}

std::optional<Verdict> WeakenedMachine::search_without(std::size_t site, Survey survey, std::uint64_t schedules,
                                                       std::uint64_t seed) {
  // A weakened program may run for ever. That proves nothing, so it need not take long.
  const std::uint64_t step_limit = std::min(limits::steps, 1'000'000 + 10 * survey.most_steps);
  weakened_ = site;
  machine_.set_contended(survey.contended);
  for (std::uint64_t number = 1; number <= schedules; ++number) {
    RandomPolicy policy(mix(mix(seed) + number), survey.expected_points, true);
    const Outcome outcome = run(policy, step_limit);
    if (is_failure(outcome.ending.verdict)) {
      // The weakening is to blame only if the same choices pass without it.
      weakened_.reset();
      ScriptedPolicy same_choices(outcome.choices);
      const Ending ending = run(same_choices, limits::steps).ending;
      if (ending.verdict != Verdict::passed) throw UnweakenedEnding{ending};
      return outcome.ending.verdict;
    }
    learn(outcome, survey);
  }
  return std::nullopt;
}

}  // namespace fastlock::explorer
