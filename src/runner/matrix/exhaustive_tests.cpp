// Turns a test that samples schedules in the explorer into one that searches them all.
#include "runner/matrix/exhaustive_tests.hpp"

#include "runner/matrix/explore_tests.hpp"

namespace fastlock::runner {

Strings ExhaustiveRequest::words() const {
  Strings all = options;
  all.insert(all.end(), {"--seconds", with_digits(time.count(), 10)});
  return all;
}

// A control has to find its race whatever the bounds. The soak's sixteen threads have too many orders at any bounds.
std::string_view exemption_of(const Test& test) {
  if (!explored_program(test)) return "";
  if (test.is_control()) return exempt_as_control;
  return test.case_name() == "soak" ? exempt_as_too_large : "";
}

bool can_be_exhausted(const Test& test) { return explored_program(test) && exemption_of(test).empty(); }

void make_exhaustive(Test& test, const ExhaustiveRequest& request) {
  auto& arguments = test.command.arguments;
  if (const auto own = std::ranges::find(arguments, "--seconds"); own < std::ranges::find(arguments, "--"))
    arguments.erase(own, own + 2);
  const Strings added = request.words();
  arguments.insert(std::ranges::find(arguments, "--"), added.begin(), added.end());
  test.time_limit += request.time;
  test.proof = exhaustive_proof;
}

}  // namespace fastlock::runner
