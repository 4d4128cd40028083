// What a run found.
#include "runner/results.hpp"

#include <array>

namespace fastlock::runner {
namespace {

Row count_row(const Results& results, Row row) {
  for (const auto& test : results.tests) {
    if (test.emulated != row.emulated || test.target != row.target) continue;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (test.is_in(row.mode, results.suites[column])) row.cells[column].add(test);
    }
  }
  return row;
}

}  // namespace

std::string name_of(Verdict verdict) {
  constexpr std::array names{"unfinished", "passed", "failed", "hung", "not run"};
  return names.at(static_cast<std::size_t>(verdict));
}

void Tally::add(const TestResult& test) {
  if (test.is_failure()) {
    ++failed;
  } else {
    ++(test.verdict == Verdict::passed ? passed : unfinished);
  }
}

Tally tally(const Results& results) {
  Tally all;
  for (const auto& test : results.tests) all.add(test);
  return all;
}

ExitStatus exit_status(const Results& results) {
  const auto all = tally(results);
  return all.passed > 0 && all.passed == all.total() ? ExitStatus::passed : ExitStatus::failed;
}

std::vector<Row> matrix_rows(const Results& results) {
  std::vector<Row> rows;
  for (const auto& target : results.targets) {
    for (const bool emulated : {false, true}) {
      for (const auto& mode : results.modes) {
        auto row = count_row(results, {target, mode, emulated, std::vector<Tally>(results.suites.size())});
        if (std::ranges::any_of(row.cells, &Tally::total)) rows.push_back(std::move(row));
      }
    }
  }
  return rows;
}

}  // namespace fastlock::runner
