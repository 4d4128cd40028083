// Results as text: the failures, the table and the closing line.
#include "runner/terminal_report.hpp"

#include <cctype>

namespace fastlock::runner {
namespace {

std::string failure_text(const TestResult& test) {
  std::string text = headline(test) + "\n";
  for (const auto& line : split_lines(test.output)) text += "  | " + line + "\n";
  return text + "repeat: " + test.repeat + "\n\n";
}

std::string aligned(const std::vector<Strings>& lines, std::size_t left_aligned_columns) {
  std::vector<std::size_t> widths(lines.front().size());
  for (const auto& line : lines) {
    for (std::size_t column = 0; column < line.size(); ++column) {
      widths[column] = std::max(widths[column], line[column].size());
    }
  }
  std::string text;
  for (auto line : lines) {
    for (std::size_t column = 0; column < line.size(); ++column) {
      auto& cell = line[column];
      cell.insert(column < left_aligned_columns ? cell.size() : 0, widths[column] - cell.size(), ' ');
    }
    text += join(line, "  ") + "\n";
  }
  return text;
}

std::string table(const Results& results) {
  std::vector<Strings> lines{{"target", "mode", "ran"}};
  lines[0].insert(lines[0].end(), results.suites.begin(), results.suites.end());
  for (const auto& row : matrix_rows(results)) {
    auto& line = lines.emplace_back(Strings{row.target, row.mode, row.emulated ? "QEMU" : "native"});
    for (const auto& cell : row.cells) line.push_back(cell_text(cell));
  }
  return aligned(lines, 3);
}

}  // namespace

std::string headline(const TestResult& test) {
  auto verdict = name_of(test.verdict);
  for (auto& letter : verdict) letter = static_cast<char>(std::toupper(letter));
  return verdict + " " + test.name + ": " + test.reason;
}

std::string cell_text(const Tally& cell) {
  const auto of_total = "/" + std::to_string(cell.total());
  if (cell.failed > 0) return std::to_string(cell.failed) + of_total + " FAILED";
  if (cell.unfinished > 0) return std::to_string(cell.passed) + of_total + " ran";
  return cell.passed > 0 ? std::to_string(cell.passed) + " ok" : "-";
}

std::string terminal_report(const Results& results) {
  std::string text;
  for (const auto& test : results.tests) {
    if (test.is_failure()) text += failure_text(test);
  }
  text += table(results) + "\n";
  if (!results.left_out.empty()) text += "Not in this build, so not tested: " + join(results.left_out) + "\n";
  const auto all = tally(results);
  if (all.unfinished > 0) text += "The run was stopped. Unfinished tests: " + std::to_string(all.unfinished) + "\n";
  return text + std::to_string(all.passed) + " passed, " + std::to_string(all.failed) + " failed\n";
}

}  // namespace fastlock::runner
