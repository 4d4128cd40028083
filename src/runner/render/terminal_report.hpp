// Results as text: the failures, the table and the closing line.
#pragma once

#include <string>

#include "runner/results/results.hpp"

namespace fastlock::runner {

std::string matrix_table(const Results& results, const std::string& only_target = "");

// `out` is the directory that holds the saved results, if any.
std::string terminal_report(const Results& results, const fs::path& out);

}  // namespace fastlock::runner
