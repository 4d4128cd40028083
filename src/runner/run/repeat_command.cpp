// The command that repeats one test alone.
#include "runner/run/repeat_command.hpp"

#include <cmath>

#include "runner/results/histogram.hpp"

namespace fastlock::runner {
namespace {

std::string last_value(const Strings& arguments, std::string_view option) {
  const auto found = std::ranges::find(arguments.rbegin(), arguments.rend(), option);
  return found == arguments.rend() || found == arguments.rbegin() ? "" : *found.base();
}

}  // namespace

std::string repeat_command(const std::string& program, const Test& test, std::uint64_t attempts) {
  const auto seed = last_value(test.command.arguments, "--seed");
  if (test.suite == stress_suite && !seed.empty()) {
    const double seconds = std::atof(last_value(test.command.arguments, "--seconds").c_str());
    const double longer = std::max(10.0, std::ceil(seconds * static_cast<double>(attempts)));
    return shell_words({program, "stress", "--target", test.target, "--mode", test.mode, "--seconds",
                        with_decimals(longer, 0), "--seed", seed, test.case_name()});
  }
  return shell_words({program, "test", test.name}) + (attempts > 1 ? concat(" --repeat ", attempts) : "");
}

}  // namespace fastlock::runner
