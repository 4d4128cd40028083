// The options that decide which schedules a test of the stress or explore suite tries.
#include "runner/matrix/sampling.hpp"

#include "runner/matrix/explore_tests.hpp"

namespace fastlock::runner {
namespace {

constexpr Seconds longest_time_limit{30 * 24 * 3600};

// The last value of an option counts.
std::optional<std::size_t> value_position(const Strings& arguments, std::string_view option) {
  std::optional<std::size_t> position;
  for (std::size_t index = 0; index + 1 < arguments.size() && arguments[index] != "--"; ++index) {
    if (arguments[index] == option) position = index + 1;
  }
  return position;
}

}  // namespace

std::string option_of(const Test& test, std::string_view option) {
  const auto position = value_position(test.command.arguments, option);
  return position ? test.command.arguments[*position] : "";
}

void set_option(Test& test, const std::string& option, const std::string& value) {
  auto& arguments = test.command.arguments;
  if (const auto position = value_position(arguments, option)) {
    arguments[*position] = value;
  } else if (!arguments.empty()) {
    arguments.insert(std::ranges::find(arguments, "--"), {option, value});
  }
}

std::optional<std::uint64_t> seed_of(const Test& test) {
  if (test.suite != stress_suite && !explored_program(test)) return std::nullopt;
  return parse_integer(option_of(test, "--seed")).value_or(1);
}

void set_schedules(Test& test, std::uint64_t schedules) {
  if (!explored_program(test)) return;
  const auto own = parse_integer(option_of(test, "--schedules")).value_or(schedules);
  if (test.is_control() && schedules < own) return;
  set_option(test, "--schedules", concat(schedules));
  const double growth = static_cast<double>(schedules) / static_cast<double>(own);
  if (test.proof == proof_of_whole_budget(own)) test.proof = proof_of_whole_budget(schedules);
  if (growth <= 1) return;
  test.time_limit = std::min(test.time_limit * growth, longest_time_limit);
  if (test.proof == proof_of_whole_budget(schedules))
    set_option(test, "--seconds", with_decimals(test.time_limit.count() / 2, 1));
}

std::string proof_of_whole_budget(std::uint64_t schedules) {
  return concat(search_without_failure, count_of(schedules, "schedule"));
}

}  // namespace fastlock::runner
