// Runs stress scenarios within a time budget.
#include "runner/run/stress_run.hpp"

#include <set>

#include "base/suggestion.hpp"
#include "runner/matrix/name_pattern.hpp"
#include "runner/matrix/sampling.hpp"
#include "runner/run/time_budget.hpp"

namespace fastlock::runner {
namespace {

Strings scenarios_among(const std::vector<Test>& tests) {
  std::set<std::string> known;
  for (const auto& test : tests) {
    if (test.suite == stress_suite) known.insert(test.case_name());
  }
  return {known.begin(), known.end()};
}

void keep_scenarios(std::vector<Test>& tests, const Strings& patterns) {
  const Strings known = scenarios_among(tests);
  if (patterns.empty() || known.empty()) return;
  Strings wanted;
  for (const auto& pattern : patterns) {
    const Strings matching = names_matching(pattern, known);
    if (matching.empty()) throw unknown_name("scenario", pattern, known);
    wanted.insert(wanted.end(), matching.begin(), matching.end());
  }
  std::erase_if(tests,
                [&](const auto& test) { return !test.is_unbuilt_target() && !contains(wanted, test.case_name()); });
}

}  // namespace

Strings list_scenarios(const Tree& tree) { return scenarios_among(list_tests(tree)); }

ExitStatus run_stress(const Tree& tree, Filter filter, const StressOptions& stress, RunOptions options) {
  TimeBudget budget(stress.budget);
  filter.suites = {std::string(stress_suite)};
  auto selection = select_tests(tree, filter);
  keep_scenarios(selection.tests, stress.scenarios);

  options.shared_settings = concat("stress for ", stress.budget.count(), " s");
  options.seed = stress.seed;
  options.print_every_output = true;
  options.batch_size = 8;
  options.prepare = [&](Test& test, std::size_t remaining) {
    const auto share = budget.next_share(remaining, Clock::now());
    set_option(test, "--seconds", with_decimals(share.count(), 3));
    test.time_limit += share;
    test.properties["RUN_SERIAL"] = {"TRUE"};
  };
  return run_tests(tree, std::move(selection), options);
}

}  // namespace fastlock::runner
