// Results as text: the failures, the table and the closing line.
#pragma once

#include <string>

#include "runner/results/results.hpp"

namespace fastlock::runner {

// One line of the table, while the run goes on. It lines up with the others unless a cell is unusually wide.
std::string finished_row(const Results& results, const std::string& target, const std::string& mode, bool with_heading);

// `out` is the directory that holds the saved results, if any.
std::string terminal_report(const Results& results, const fs::path& out);

}  // namespace fastlock::runner
