// Searches the schedules of one jcstress test in one tier.
#include "explorer/jcstress/java_search.hpp"

#include "base/table.hpp"
#include "explorer/core/scripted_policy.hpp"
#include "explorer/hotspot/java_runtime.hpp"

namespace fastlock::explorer::jcstress {

// Warm-up runs the test too, and can hang or fail. The schedules then begin at that round, where they can show why.
TierSearch search_tier(JavaVm& vm, const JavaTest& test, const Stubs& stubs, Tier tier, SearchOptions options) {
  Machine& machine = vm.machine();
  vm.warm_up(test, stubs, tier, JavaVm::usual_rounds(tier));
  TierSearch found{tier, vm.launch(), {}};
  std::optional<Outcome> early_end;
  std::uint64_t last_round = 0;
  if (!machine.has_snapshot()) {
    ScriptedPolicy none({});
    early_end = machine.run(none);
    last_round = machine.kernel_state().rounds.round;
    const Verdict verdict = early_end->ending.verdict;
    if (last_round != 0 && (verdict == Verdict::passed || is_failure(verdict)))
      vm.warm_up(test, stubs, tier, last_round - 1);
  }
  const std::string_view name = hotspot::tier_names.at(tier);
  if (machine.has_snapshot()) {
    if (const std::string actor = vm.actor_outside(test, tier); !actor.empty())
      found.doubt = concat(printable(actor),
                           tier == 0 ? " was compiled, and did not run in the " : " was not compiled by ", name);
    options.started = &machine;
    found.result = search(vm.launch(), options);
  } else {
    found.doubt = concat("warm-up for the tier ", name, " did not finish");
  }
  const auto& finding = found.result.finding;
  if (!early_end || (finding && is_failure(finding->outcome.ending.verdict))) {
    found.launch = vm.launch();
    return found;
  }
  if (!found.doubt.empty() && last_round != 0) found.doubt += concat(", because the actors hung in round ", last_round);
  if (early_end->ending.verdict != Verdict::passed) {
    found.result.finding = {*early_end, {}};
    found.result.reports.add(early_end->reports);
  } else {
    found.launch = vm.launch();
  }
  return found;
}

std::string format_histogram(const JavaTest& test, const std::vector<TierSearch>& searches) {
  constexpr std::size_t count_width = 12;
  const Harness table{.outcomes = test.outcomes};
  std::map<std::string, std::pair<std::uint64_t, Strings>> seen;  // How often, and in which tiers.
  for (const TierSearch& search : searches) {
    for (const auto& [outcome, count] : search.result.reports.seen) {
      seen[outcome].first += count;
      seen[outcome].second.emplace_back(hotspot::tier_names.at(search.tier));
    }
  }
  std::vector<Strings> rows;
  for (const auto& [outcome, where] : seen) {
    const OutcomeRow* row = table.row_for(outcome);
    const std::string count = concat(where.first);
    const std::string description = row ? printable(row->description) : "it is not in the table";
    const std::string tiers =
        where.second.size() == searches.size() ? "" : concat(" [only in ", join(where.second, " and "), "]");
    rows.push_back({std::string(count_width - std::min(count_width, count.size()), ' ') + count,
                    concat("(", printable(outcome), ")"),
                    std::string(row ? expect_names.at(static_cast<std::size_t>(row->expect)) : "unlisted"),
                    std::string(trim(description + tiers))});
  }
  return rows.empty() ? "" : in_columns(rows);
}

}  // namespace fastlock::explorer::jcstress
