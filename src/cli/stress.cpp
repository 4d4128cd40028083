// fastlock stress: runs the stress scenarios for a given time and prints their histograms.
#include <random>

#include "cli/run_options.hpp"
#include "runner/matrix/sampling.hpp"
#include "runner/run/stress_run.hpp"

namespace fastlock::cli {
namespace {

ExitStatus stress(CommandLine& line) {
  runner::Filter filter;
  Strings scenarios;
  double seconds = 30;
  std::int64_t seed = std::random_device()();
  line.option("SCENARIO", "", "Only these scenarios, by name or by glob", scenarios);
  line.list_values("SCENARIO", [] { return runner::list_scenarios(runner::find_tree()); });
  line.option("--seconds", "N", "The time for the whole run; by default 30", seconds, 0, 604'800);
  line.option("--seed", "N", "Decides the timing of the actors; by default random", seed, 0, runner::largest_seed);
  line.example("--target aarch64 --seconds 3 guarded_increment", "Race one scenario in each mode of one target");
  const auto options = parse_with_run_options(line, filter);
  return runner::run_stress(runner::find_tree(), filter,
                            {scenarios, Seconds(seconds), static_cast<std::uint64_t>(seed)}, options);
}

const Subcommand stress_subcommand("stress", "Race real threads through the stress scenarios, and print histograms",
                                   stress);

}  // namespace
}  // namespace fastlock::cli
