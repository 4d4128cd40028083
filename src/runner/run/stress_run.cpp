// Runs stress scenarios within a time budget.
#include "runner/run/stress_run.hpp"

#include <set>

#include "runner/matrix/sampling.hpp"
#include "runner/run/time_budget.hpp"

namespace fastlock::runner {
namespace {

void keep_scenarios(std::vector<Test>& tests, const Strings& wanted) {
  std::set<std::string> known;
  for (const auto& test : tests) {
    if (!test.is_unbuilt_target()) known.insert(test.case_name());
  }
  for (const auto& name : wanted) {
    if (known.empty() || known.contains(name)) continue;
    throw Error(concat("unknown scenario '", name, "'. The scenarios are: ", join({known.begin(), known.end()})));
  }
  if (wanted.empty()) return;
  std::erase_if(tests,
                [&](const auto& test) { return !test.is_unbuilt_target() && !contains(wanted, test.case_name()); });
}

}  // namespace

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
