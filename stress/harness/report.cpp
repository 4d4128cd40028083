// Judges a scenario's tally, and prints it as a histogram.
#include "harness/report.hpp"

#include <cinttypes>
#include <cstdio>

namespace stress {
namespace {

template <class... Values>
std::string printed(const char* format, Values... values) {
  std::array<char, 512> text{};
  std::snprintf(text.data(), text.size(), format, values...);
  return text.data();
}

std::string text_of(const Scenario& scenario, const Outcome& outcome) {
  std::string text;
  for (std::size_t index = 0; index < scenario.cast->outcome_size(); ++index) {
    text += printed(index == 0 ? "(%d" : ", %d", outcome[index]);
  }
  return text + ")";
}

Verdict find_failure(const Scenario& scenario, const Tally& tally, bool race_fails) {
  for (const auto& [outcome, count] : tally.counts) {
    const Row* row = scenario.find(outcome);
    if (row && row->expect != Expect::forbidden && (!row->is_race() || !race_fails)) continue;
    return {Status::failed,
            printed("outcome %s is %s%s (%" PRIu64 " of %" PRIu64 " samples)", text_of(scenario, outcome).c_str(),
                    row ? "forbidden: " : "not in the table", row ? row->reason : "", count, tally.samples)};
  }
  return {tally.complaint.empty() ? Status::passed : Status::failed, tally.complaint};
}

const char* name_of(Expect expect) {
  if (expect == Expect::acceptable) return "acceptable";
  return expect == Expect::forbidden ? "forbidden" : "interesting";
}

struct HistogramLine {
  std::string values;
  std::uint64_t count;
  const char* expectation;
  const char* reason;
};

std::vector<HistogramLine> histogram_lines(const Scenario& scenario, const Tally& tally) {
  std::vector<HistogramLine> lines;
  const auto add = [&](const Outcome& outcome, const char* expectation, const char* reason) {
    lines.push_back({text_of(scenario, outcome), tally.counts.contains(outcome) ? tally.counts.at(outcome) : 0,
                     expectation, reason});
  };
  for (const Row& row : scenario.table) add(row.outcome, name_of(row.expect), row.reason);
  for (const auto& [outcome, count] : tally.counts) {
    if (!scenario.find(outcome)) add(outcome, "unlisted", "not in the table");
  }
  return lines;
}

// The cross compilers have no JSON library.
std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const bool is_special = letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ';
    quoted += is_special ? printed("\\u%04x", letter) : std::string(1, letter);
  }
  return quoted + '"';
}

}  // namespace

Verdict judge(const Scenario& scenario, const Tally& tally) {
  if (auto failure = find_failure(scenario, tally, false); failure.status != Status::passed) return failure;
  if (tally.overlapped == 0) return {Status::inconclusive, "the actors never overlapped"};
  for (const Row& row : scenario.table) {
    if (row.expect == Expect::race && !tally.counts.contains(row.outcome)) {
      return {Status::inconclusive, printed("this control never showed its race: %s", row.reason)};
    }
  }
  return {};
}

Verdict judge_once(const Scenario& scenario, const Tally& tally) { return find_failure(scenario, tally, true); }

std::string report(const Scenario& scenario, const Tally& tally, std::uint64_t seed, const Verdict& verdict) {
  auto text = printed("scenario %s: %" PRIu64 " samples, %" PRIu64 " overlapped, %.3f s, seed %" PRIu64 "\n",
                      scenario.name.c_str(), tally.samples, tally.overlapped, tally.seconds, seed);
  const int width = 3 * static_cast<int>(scenario.cast->outcome_size()) + 2;  // Leaves room for two longer values.
  for (const auto& [values, count, expectation, reason] : histogram_lines(scenario, tally)) {
    text += printed("%12" PRIu64 "  %-*s  %-11s  %s\n", count, width, values.c_str(), expectation, reason);
  }
  if (verdict.status == Status::passed) return text + "PASSED: Stress." + scenario.name + ".\n";
  return text + (verdict.status == Status::failed ? "FAILED: " : "INCONCLUSIVE: ") + verdict.reason + "\n";
}

std::string report_as_json(const Scenario& scenario, const Tally& tally, std::uint64_t seed) {
  auto text = printed(R"(histogram: {"scenario":%s,"samples":%)" PRIu64 R"(,"overlapped":%)" PRIu64
                      R"(,"seconds":%.3f,"seed":%)" PRIu64 R"(,"outcomes":[)",
                      json_string(scenario.name).c_str(), tally.samples, tally.overlapped, tally.seconds, seed);
  for (const auto& [values, count, expectation, reason] : histogram_lines(scenario, tally)) {
    if (text.back() == '}') text += ',';
    text += printed(R"({"values":"%s","count":%)" PRIu64 R"(,"expectation":"%s","reason":)", values.c_str(), count,
                    expectation);
    text += json_string(reason) + "}";
  }
  return text + "]}\n";
}

}  // namespace stress
