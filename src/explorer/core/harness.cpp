// Looks an outcome up in a harness's table.
#include "explorer/core/harness.hpp"

#include <regex>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

bool is_plain_text(const std::string& id) { return id.find_first_of("\\.[](){}*+?|^$") == std::string::npos; }

}  // namespace

void check_pattern(const std::string& pattern) {
  if (pattern.size() > 4095) throw Error("an outcome's pattern is longer than the limit of 4,095 bytes");
  const std::string subject = concat("the outcome's pattern ", shell_word(printable(pattern)));
  // ECMAScript would accept these, and mean something else: other escapes, nested sets, and possessive repeats.
  static const std::regex shared_escape(R"(\\([^A-Za-z0-9]|[dDsSwWbBnrt1-9]))");
  static const std::regex javas_own(R"(\\|\[[^\]]*(\[|&&)|\[\^?\]|[*+?}]\+(?![^\[]*\]))");
  if (std::regex_search(std::regex_replace(pattern, shared_escape, "x"), javas_own))
    throw Error(concat(subject, " has syntax that only Java has, which is not supported"));
  try {
    std::regex().assign(pattern);
  } catch (const std::regex_error&) {
    throw Error(concat(subject, " is no regular expression, or has syntax that only Java has"));
  }
}

const OutcomeRow* Harness::row_for(const std::string& outcome) const {
  const OutcomeRow* any_other = nullptr;
  for (const OutcomeRow& row : outcomes) {
    if (row.id.empty()) any_other = &row;
    if (!row.id.empty() && row.id == outcome) return &row;
  }
  for (const OutcomeRow& row : outcomes) {
    if (!is_plain_text(row.id) && std::regex_match(outcome, std::regex(row.id))) return &row;
  }
  return any_other;
}

bool Harness::accepts(const std::string& outcome) const {
  const OutcomeRow* row = row_for(outcome);
  return row && row->expect != Expect::forbidden;
}

Ending Harness::judge(const std::string& outcome) const {
  if (accepts(outcome)) return {};
  const OutcomeRow* row = row_for(outcome);
  const std::string why =
      row ? concat("is forbidden", row->description.empty() ? "" : ": ", row->description) : "is not in the table";
  // The code tells the shrinker that another outcome is another failure.
  return {Verdict::outcome, static_cast<int>(std::hash<std::string>()(outcome)),
          printable(concat("outcome (", outcome, ") ", why))};
}

}  // namespace fastlock::explorer
