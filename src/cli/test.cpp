// fastlock test: runs part of the matrix and prints its table.
#include "cli/exhaustive_options.hpp"
#include "cli/run_options.hpp"
#include "runner/matrix/sampling.hpp"
#include "runner/run/target_builds.hpp"

namespace fastlock::cli {
namespace {

// A run in which --exhaustive applies to nothing would pass, and seem to have shown more than it has.
void require_explore_suite(const runner::Selection& selection) {
  const auto is_explored = [](const runner::Test& test) {
    return test.suite == runner::explore_suite || test.is_unbuilt_target();
  };
  if (std::ranges::none_of(selection.tests, is_explored))
    throw Error("--exhaustive is for the suite explore, and none of its tests is selected");
}

// Any other selection can be checked, or dealt into shards, only once the tests of all its targets are known.
bool takes_whole_targets(const runner::Filter& filter, const runner::RunOptions& options) {
  return filter.names.empty() && filter.suites.empty() && filter.modes.empty() && options.shard.count == 1 &&
         !options.only_lists;
}

ExitStatus test(CommandLine& line) {
  runner::Filter filter;
  std::int64_t repeat = 1;
  std::int64_t seed = -1;
  std::int64_t schedules = 0;
  bool builds = false;
  std::int64_t jobs = usable_cores();
  line.option("TEST", "", "Only these tests: <target>.<mode>.<Suite>.<Case>, some of its parts, or a glob",
              filter.names);
  line.option("--suite", "S", "Only this suite", filter.suites);
  line.list_values("--suite", known_suites);
  line.flag("--build", "Build each target first, and show each row as soon as it has run", builds);
  line.option("--jobs", "N", "The cores to keep busy; by default, all", jobs, 1, 1024);
  line.option("--repeat", "N", "Run each test N times, and give the rate of its failures", repeat, 1, 1'000'000);
  line.option("--seed", "N", "The seed of the stress and explore suites (1); each repeat takes the next", seed, 0,
              runner::largest_seed);
  line.option("--schedules", "N", "The schedules of each test in the explorer; by default, its own budget", schedules,
              1, 1'000'000'000'000);
  ExhaustiveOptions exhaustive;
  exhaustive.declare(line, "Run every schedule of each test in the explorer; with no bounds, ever more");
  line.example("--target aarch64 --fail-fast", "Run one target, up to its first failure");
  line.example("guarded_increment", "Run one scenario everywhere, on real threads and in the explorer");
  line.example("--list 'heavy.Wait*.*Time*'", "See which tests a glob selects");
  auto options = parse_with_run_options(line, filter);
  exhaustive.check();

  options.cores = static_cast<int>(jobs);
  options.attempts = static_cast<std::uint64_t>(repeat);
  if (seed >= 0) options.seed = static_cast<std::uint64_t>(seed);
  if (schedules > 0) options.schedules = static_cast<std::uint64_t>(schedules);
  if (exhaustive.arguments.is_wanted) options.exhaustive = {exhaustive.arguments.words(), Seconds(exhaustive.seconds)};
  const auto tree = runner::find_tree();
  if (builds && takes_whole_targets(filter, options)) return runner::build_and_run_tests(tree, filter.targets, options);
  if (builds && !runner::build_targets(tree, runner::select_before_build(tree, filter.targets).targets, options.cores))
    return ExitStatus::failed;
  auto selection = runner::select_tests(tree, filter);
  if (exhaustive.arguments.is_wanted) require_explore_suite(selection);
  return runner::run_tests(tree, std::move(selection), options);
}

const Subcommand test_subcommand("test", "Run the test matrix, or part of it, and print the table", test);

}  // namespace
}  // namespace fastlock::cli
