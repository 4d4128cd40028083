// The suites that the runner treats apart from the others.
#pragma once

#include <string_view>

namespace fastlock::runner {

constexpr std::string_view stress_suite = "stress";
constexpr std::string_view explore_suite = "explore";
constexpr std::string_view run_suite = "run";  // A project's own tests, on real threads.

}  // namespace fastlock::runner
