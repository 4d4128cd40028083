// fastlock litmus: runs litmus tests, and compares their final states with herd7's.
#include <iostream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "command/explorer_summaries.hpp"
#include "explorer/commands/commands.hpp"
#include "explorer/litmus/comparison.hpp"
#include "explorer/litmus/litmus_file.hpp"
#include "explorer/litmus/litmus_run.hpp"

namespace fastlock::explorer::litmus {
namespace {

std::map<std::string, Allowed> read_herd_log(const std::string& path) {
  const std::string text = read_file(path, limits::herd_log);
  try {
    return parse_herd_log(text);
  } catch (const Error& error) {
    throw Error(concat(path, ": ", error.what()));
  }
}

// The seed is negative, and the schedules are 0, unless they were given.
std::set<State> states_of(const Test& test, std::int64_t schedules, std::int64_t seed) {
  if (schedules != 0 || seed >= 0) {
    return run_test(test, schedules == 0 ? default_schedules(test) : static_cast<std::uint64_t>(schedules),
                    seed < 0 ? 1 : static_cast<std::uint64_t>(seed));
  }
  AllStates all = exhaust_test(test);
  if (!all.obstacle.empty())
    std::cerr << concat("note: the states of ", printable(test.name), " are a sample, because ", all.obstacle, "\n");
  return std::move(all.states);
}

ExitStatus run_litmus(CommandLine& line) {
  std::string against;
  std::int64_t schedules = 0;
  std::int64_t seed = -1;
  Strings files;
  line.option("--against", "LOG", "herd7's output for these tests; fail on a state that it forbids", against);
  line.option("--schedules", "N", "Sample N schedules of each test, in place of running them all", schedules, 1,
              INT64_MAX);
  line.option("--seed", "N", "Sample, with this seed; each seed gives other schedules (1)", seed, 0, INT64_MAX);
  line.option("FILE", "", "Tests in herd's format", files);
  line.require("FILE");
  line.example("--against herd.log MP.litmus SB.litmus",
               "Compare the states of two tests with those that herd7 allows");
  line.parse();

  const auto log = against.empty() ? std::map<std::string, Allowed>{} : read_herd_log(against);
  Comparison comparison;
  const auto run_file = [&](const std::string& file) {
    const std::string text = read_file(file, limits::litmus_file);
    try {
      const Test test = parse_test(text);
      const std::set<State> states = states_of(test, schedules, seed);
      std::cout << format_result(test, states) << std::flush;
      if (against.empty()) return;
      if (!log.contains(test.name)) throw Error(concat(shell_word(against), " has no test ", test.name));
      comparison.add(test, states, log.at(test.name));
    } catch (const Error& error) {
      throw Error(concat(file, ": ", error.what()));
    }
  };
  // One bad file does not stop the rest.
  ExitStatus status = ExitStatus::passed;
  for (const std::string& file : files) {
    try {
      run_file(file);
    } catch (const Error& error) {
      std::cerr << "fastlock: " << error.what() << '\n';
      status = ExitStatus::error;
    }
  }
  if (against.empty()) return status;
  std::cout << comparison.report();
  return comparison.agrees() ? status : ExitStatus::failed;
}

const cli::Subcommand litmus_subcommand("litmus", cli::litmus_summary, run_litmus);

}  // namespace
}  // namespace fastlock::explorer::litmus
