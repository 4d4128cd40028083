// The options that decide which schedules a test of the stress or explore suite tries.
#pragma once

#include <cstdint>
#include <string>

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

constexpr std::int64_t largest_seed = (1LL << 53) - 1;  // Every reader of JSON holds it exactly.

// The value that the test's command gives the option, before any --. Empty if it gives none.
std::string option_of(const Test& test, std::string_view option);
void set_option(Test& test, const std::string& option, const std::string& value);

// The seed that the test runs with. Empty for a test that takes none.
std::optional<std::uint64_t> seed_of(const Test& test);

// Gives a test in the explorer this budget, and time in proportion. A control never gets less than its own budget,
// within which it has to find its race. Any other test stays as it is.
void set_schedules(Test& test, std::uint64_t schedules);

// What the explorer prints of a search that found no failure.
constexpr std::string_view search_without_failure = "no failure in ";
constexpr std::string_view search_without_thread = "the program started no thread";
constexpr std::string_view search_of_skipped_case = "GoogleTest skipped the case";  // See program_hooks.cpp.

// The proof of a search that has a time limit of its own, and does not pass unless all of its schedules fit in it.
std::string proof_of_whole_budget(std::uint64_t schedules);

}  // namespace fastlock::runner
