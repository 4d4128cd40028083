// The wording that every form of report shares.
#include "runner/render/phrases.hpp"

#include <cctype>

#include "runner/results/merge.hpp"

namespace fastlock::runner {

std::string headline(const TestResult& test) {
  auto verdict = name_of(test.verdict);
  for (auto& letter : verdict) letter = static_cast<char>(std::toupper(letter));
  auto text = concat(verdict, ' ', test.name, ": ", test.is_failure() ? test.reason : "the run was stopped first");
  if (test.attempts < 2) return text;
  const double percent = 100 * static_cast<double>(test.failures) / static_cast<double>(test.attempts);
  return concat(text, " (failed ", test.failures, " of ", test.attempts, " runs, ", with_digits(percent, 3), "%)");
}

std::string others_heading(const FailureGroup& group) {
  return concat(count_of(group.others.size(), "more test has", "more tests have"), " ", group.common_ground);
}

std::string cell_text(const Tally& cell) {
  const auto of_total = "/" + std::to_string(cell.total());
  if (cell.failed > 0)
    return concat(cell.failed, of_total, cell.failed > cell.inconclusive ? " FAILED" : " INCONCLUSIVE");
  if (cell.unfinished > 0) return std::to_string(cell.passed) + of_total + " ran";
  auto passed = concat(cell.passed, " ok", cell.exhaustive > 0 ? concat(" (", cell.exhaustive, " exhaustive)") : "");
  if (cell.not_applicable > 0) return concat(cell.passed > 0 ? passed + ", " : "", cell.not_applicable, " n/a");
  if (cell.passed > 0) return passed;
  return cell.barriers_unchecked ? "barriers unchecked" : "-";
}

Strings remarks(const Results& results) {
  Strings lines;
  if (!results.left_out.empty())
    lines.push_back("Left out of the build or bundle, so not tested: " + join(results.left_out));
  Strings unseen = results.unchecked;
  for (const auto& row : matrix_rows(results)) std::erase(unseen, row_name(row.target, row.mode));
  if (!unseen.empty())
    lines.push_back("The explorer does not run these, so they have barriers unchecked: " + join(unseen));
  if (const auto shard = results.runs.at(0).shard; results.runs.size() < shard.count) {
    lines.push_back(concat("This is shard ", shard.index, " of ", shard.count, ". fastlock report merges them."));
  }
  for (const auto& [target, part] : differences_of_builds(results))
    lines.push_back(concat("These runs used different builds of ", target, ": ", part, " differs."));
  if (results.runs.size() > 1 && results.commit == "unknown")
    lines.emplace_back("The commit is unknown, so these runs may be of different sources.");
  std::uint64_t attempts = 0;
  std::uint64_t failures = 0;
  for (const auto& test : results.tests) {
    attempts += test.attempts;
    failures += test.failures;
  }
  if (attempts > results.tests.size())
    lines.push_back(concat("With repeats, ", failures, " of ", attempts, " runs failed."));
  for (const auto& run : results.runs) {
    if (!run.stopped_by.empty()) lines.push_back(concat("--fail-fast ended the run at ", run.stopped_by, "."));
  }
  if (const int unfinished = tally(results).unfinished; unfinished > 0) {
    lines.push_back(concat("The run was stopped. Unfinished tests: ", unfinished));
  }
  return lines;
}

std::string closing_line(const Tally& all) {
  auto line = concat(all.passed, " passed, ", all.failed, " failed");
  if (all.not_applicable > 0) line += concat(", ", all.not_applicable, " not applicable");
  if (all.unfinished > 0) line += concat(", ", all.unfinished, " unfinished");
  return line;
}

}  // namespace fastlock::runner
