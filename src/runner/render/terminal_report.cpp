// Results as text: the failures, the table and the closing line.
#include "runner/render/terminal_report.hpp"

#include "base/table.hpp"
#include "runner/render/bounds_table.hpp"
#include "runner/render/phrases.hpp"

namespace fastlock::runner {
namespace {

std::string failure_text(const TestResult& test, const fs::path& out) {
  std::string text = headline(test) + "\n";
  for (const auto& line : split_lines(test.output)) text += "  | " + line + "\n";
  for (const auto& file : test.evidence) text += "saved: " + (out / file).string() + "\n";
  if (!test.explore.empty()) text += "explore: " + test.explore + "\n";
  return text + "repeat: " + test.repeat + "\n\n";
}

std::string others_text(const FailureGroup& group) {
  if (group.others.empty()) return "";
  std::string text = others_heading(group) + ". To see the trace of one, repeat it:\n";
  for (const auto* test : group.others) text += concat(headline(*test), "\n  repeat: ", test->repeat, "\n");
  return text + "\n";
}

Strings table_heading(const Results& results) {
  Strings line{"target", "mode", "ran"};
  line.insert(line.end(), results.suites.begin(), results.suites.end());
  return line;
}

Strings table_line(const Results& results, const MatrixRow& row) {
  Strings line{row.target, row.mode, way_of_running(results, row.emulated)};
  for (const auto& cell : row.cells) line.push_back(cell_text(cell));
  return line;
}

std::string matrix_table(const Results& results) {
  std::vector<Strings> lines{table_heading(results)};
  for (const auto& row : matrix_rows(results)) lines.push_back(table_line(results, row));
  return in_columns(lines, 3);
}

}  // namespace

std::string finished_row(const Results& results, const std::string& target, const std::string& mode,
                         bool with_heading) {
  const auto longest = [](const Strings& names) { return std::ranges::max(names, {}, &std::string::size); };
  Strings widest{longest(results.targets), longest(results.modes), "native"};
  widest.resize(widest.size() + results.suites.size(), "99 ok");
  std::vector<Strings> lines{widest, table_heading(results)};
  for (const auto& row : matrix_rows(results)) {
    if (row.target == target && row.mode == mode) lines.push_back(table_line(results, row));
  }
  const Strings text = split_lines(in_columns(lines, 3));
  return printable_lines(join({text.begin() + (with_heading ? 1 : 2), text.end()}, "\n")) + "\n";
}

std::string terminal_report(const Results& results, const fs::path& out) {
  std::string text;
  for (const auto& group : failure_groups(results)) text += failure_text(*group.first, out) + others_text(group);
  if (const auto bounds = bounds_table(results); !bounds.empty())
    text += concat(in_columns(bounds, 2), join(bounds_legend(results), "\n"), "\n\n");
  text += matrix_table(results) + "\n";
  if (!out.empty()) text += "Report: " + (out / "report.html").string() + "\n";
  for (const auto& remark : remarks(results)) text += remark + "\n";
  return printable_lines(text) + closing_line(tally(results)) + "\n";
}

}  // namespace fastlock::runner
