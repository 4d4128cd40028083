// Results as text: the failures, the table and the closing line.
#pragma once

#include <string>

#include "runner/results.hpp"

namespace fastlock::runner {

// One line, such as "FAILED riscv64.heavy.Hash.IsStable: exit status 1".
std::string headline(const TestResult& test);

// Such as "24 ok" or "3/24 FAILED".
std::string cell_text(const Tally& cell);

std::string terminal_report(const Results& results);

}  // namespace fastlock::runner
