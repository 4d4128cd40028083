// fastlock litmus: runs litmus tests, and compares their final states with herd7's.
#include <iostream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "command/explorer_summaries.hpp"
#include "explorer/commands/commands.hpp"
#include "explorer/litmus/litmus_run.hpp"

namespace fastlock::explorer {
namespace {

using namespace litmus;

class Comparison {
 public:
  explicit Comparison(const std::string& path) : path_(path) {
    const std::string text = read_file(path, limits::herd_log);
    try {
      log_ = parse_herd_log(text);
    } catch (const Error& error) {
      throw Error(concat(path, ": ", error.what()));
    }
  }

  void add(const Test& test, const std::set<State>& states) {
    const auto allowed = log_.find(test.name);
    if (allowed == log_.end()) throw Error(concat(shell_word(path_), " has no test ", test.name));
    const std::vector<std::string> forbidden = forbidden_states(test, states, allowed->second);
    for (const std::string& state : forbidden) findings_ += concat("Forbidden ", test.name, " ", state, "\n");
    const bool met = std::ranges::any_of(states, [&](const State& state) { return test.condition.holds(state); });
    if (allowed->second.meets_condition && !met) findings_ += concat("Unreached ", test.name, "\n");
    ++tests_;
    forbidden_ += forbidden.size();
    reached_ += states.size() - forbidden.size();
    allowed_ += allowed->second.states.size();
  }

  std::string report() const {
    return concat(findings_, "Compared ", count_of(tests_, "test"),
                  " with herd7: ", count_of(forbidden_, "forbidden state"), ", and ", reached_, " of ", allowed_,
                  " allowed states reached\n");
  }
  bool agrees() const { return forbidden_ == 0; }

 private:
  std::string path_;
  std::map<std::string, Allowed> log_;
  std::string findings_;
  std::size_t tests_ = 0;
  std::size_t forbidden_ = 0;
  std::size_t reached_ = 0;
  std::size_t allowed_ = 0;
};

ExitStatus run_litmus(CommandLine& line) {
  std::string against;
  std::int64_t schedules = 0;
  std::int64_t seed = 1;
  Strings files;
  line.option("--against", "LOG", "herd7's output for these tests; fail on a state that it forbids", against);
  line.option("--schedules", "N", "Schedules for each test (thousands, by its number of threads)", schedules, 1,
              INT64_MAX);
  line.option("--seed", "N", "Each seed gives other schedules (1)", seed, 0, INT64_MAX);
  line.option("FILE", "", "Tests in herd's format", files);
  line.require("FILE");
  line.parse();

  std::optional<Comparison> comparison;
  if (!against.empty()) comparison.emplace(against);
  const auto run_file = [&](const std::string& file) {
    const std::string text = read_file(file, limits::litmus_file);
    try {
      const Test test = parse_test(text);
      const std::set<State> states =
          run_test(test, schedules == 0 ? default_schedules(test) : static_cast<std::uint64_t>(schedules),
                   static_cast<std::uint64_t>(seed));
      std::cout << format_result(test, states) << std::flush;
      if (comparison) comparison->add(test, states);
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
  if (!comparison) return status;
  std::cout << comparison->report();
  return comparison->agrees() ? status : ExitStatus::failed;
}

const cli::Subcommand litmus_subcommand("litmus", cli::litmus_summary, run_litmus);

}  // namespace
}  // namespace fastlock::explorer
