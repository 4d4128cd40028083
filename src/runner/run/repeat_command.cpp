// The command that repeats one test alone.
#include "runner/run/repeat_command.hpp"

#include <cmath>

#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/sampling.hpp"

namespace fastlock::runner {
namespace {

std::string command_without_time_limit(const Test& test, const Invocation& invocation) {
  const auto seed = option_of(test, "--seed");
  if (test.suite == stress_suite && !seed.empty()) {
    const double seconds = std::atof(option_of(test, "--seconds").c_str());
    const double longer = std::max(10.0, std::ceil(seconds * static_cast<double>(invocation.attempts)));
    return shell_words({invocation.program, "stress", "--target", test.target, "--mode", test.mode, "--seconds",
                        with_decimals(longer, 0), "--seed", seed, test.case_name()});
  }
  auto command = shell_words({invocation.program, "test", test.name});
  if (explored_program(test)) {
    if (!seed.empty()) command += " --seed " + seed;
    if (invocation.schedules) command += concat(" --schedules ", *invocation.schedules);
    if (invocation.exhaustive && can_be_exhausted(test)) command += " " + shell_words(invocation.exhaustive->words());
  } else if (invocation.attempts > 1) {
    command += concat(" --repeat ", invocation.attempts);
  }
  return command;
}

}  // namespace

std::string repeat_command(const Test& test, const Invocation& invocation) {
  const auto limit = invocation.time_limit ? " --timeout " + with_digits(invocation.time_limit->count(), 10) : "";
  return command_without_time_limit(test, invocation) + limit;
}

}  // namespace fastlock::runner
