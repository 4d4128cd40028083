// The wording that every form of report shares.
#pragma once

#include <string>

#include "runner/matrix/suites.hpp"
#include "runner/results/failure_groups.hpp"

namespace fastlock::runner {

// One line, such as "FAILED riscv64.heavy.Hash.IsStable: exit status 1".
std::string headline(const TestResult& test);

// Such as "2 more tests have a cause at lock.c:9".
std::string others_heading(const FailureGroup& group);

// Such as "24 ok" or "3/24 FAILED".
std::string cell_text(const Tally& cell);

// What the table cannot show: what was left out, repeated or never finished.
Strings remarks(const Results& results);

// "N passed, N failed", and how many were not applicable or unfinished, if any.
std::string closing_line(const Tally& all);

inline const char* way_of_running(const Results& results, bool emulated) {
  if (results.suites.size() == 1 && results.suites[0] == explore_suite) return "explorer";
  return emulated ? "QEMU" : "native";
}

}  // namespace fastlock::runner
