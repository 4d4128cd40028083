// The cases of a GoogleTest program, and how to run exactly one of them.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace fastlock::runner {

// The names, as <Suite>.<Case>, in the output of --gtest_list_tests.
Strings cases_in_listing(std::string_view listing);

bool is_disabled_case(const std::string& name);

// A filter has no way to quote its own signs, so it may match other cases too.
std::string filter_for_case(const std::string& name);

// The variables that pick the case from among those that its filter matches. `runnable` is in the listing's order.
Strings shard_for_case(const std::string& name, const Strings& runnable);

}  // namespace fastlock::runner
