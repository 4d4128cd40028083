// Asks a GoogleTest program for its tests.
#pragma once

#include "explorer/commands/guest.hpp"

namespace fastlock::explorer {

// Those that it would run with its arguments. Throws Error if there is none.
Strings list_google_tests(const Guest& guest);

inline std::string google_test_filter(const std::string& test) { return "--gtest_filter=" + test; }

}  // namespace fastlock::explorer
