// fastlock test: runs part of the matrix and prints its table.
#include "cli/run_options.hpp"
#include "runner/matrix/sampling.hpp"

namespace fastlock::cli {
namespace {

ExitStatus test(CommandLine& line) {
  runner::Filter filter;
  std::int64_t repeat = 1;
  std::int64_t seed = -1;
  std::int64_t schedules = 0;
  line.option("TEST", "", "Only the tests with these CTest names", filter.names);
  line.option("--suite", "S", "Only this suite", filter.suites);
  line.option("--repeat", "N", "Run each test N times, and give the rate of its failures", repeat, 1, 1'000'000);
  line.option("--seed", "N", "The seed of the stress and explore suites (1); each repeat takes the next", seed, 0,
              runner::largest_seed);
  line.option("--schedules", "N", "The schedules of each test in the explorer; by default, its own budget", schedules,
              1, 1'000'000'000'000);
  auto options = parse_with_run_options(line, filter);

  options.attempts = static_cast<std::uint64_t>(repeat);
  if (seed >= 0) options.seed = static_cast<std::uint64_t>(seed);
  if (schedules > 0) options.schedules = static_cast<std::uint64_t>(schedules);
  const auto tree = runner::find_tree();
  return runner::run_tests(tree, runner::select_tests(tree, filter), options);
}

const Subcommand test_subcommand("test", "Run the test matrix, or part of it, and print the table", test);

}  // namespace
}  // namespace fastlock::cli
