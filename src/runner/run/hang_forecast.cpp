// Lets the explorer, which shows a hang at once, spare the other tests most of the wait for the same hang.
#include "runner/run/hang_forecast.hpp"

#include <tuple>

#include "runner/matrix/explore_tests.hpp"

namespace fastlock::runner {

std::vector<std::size_t> searches_first(const std::vector<Test>& tests, std::vector<std::size_t> order) {
  std::ranges::sort(order, {}, [&](std::size_t index) {
    const bool is_search = explored_program(tests[index]).has_value();
    return std::tuple(!is_search, is_search ? tests[index].case_name() : "", index);
  });
  return order;
}

// explorer/machine/ words these two endings.
void HangForecast::learn_from(const Test& search, const Attempt& attempt) {
  const bool is_hang = attempt.reason.starts_with("deadlock: ") || attempt.reason.starts_with("livelock: ");
  if (attempt.verdict == TestVerdict::failed && is_hang) hung_search_of_mode_.try_emplace(search.mode, search.name);
}

void HangForecast::shorten(Test& test) const {
  if (expects_hang(test)) test.set_time_limit(test.time_limit / 10);
}

void HangForecast::explain(const Test& test, Attempt& attempt) const {
  if (attempt.verdict != TestVerdict::hung || !expects_hang(test)) return;
  attempt.reason += concat(" (it had a tenth of its time, because ", hung_search_of_mode_.at(test.mode), " hangs)");
}

bool HangForecast::expects_hang(const Test& test) const {
  return hung_search_of_mode_.contains(test.mode) && !explored_program(test);
}

}  // namespace fastlock::runner
