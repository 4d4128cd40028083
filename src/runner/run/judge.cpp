// Turns the way a test ended into a verdict. verdict.sh does so where the runner is absent.
#include "runner/run/judge.hpp"

#include "runner/matrix/exhaustive_tests.hpp"
#include "runner/matrix/sampling.hpp"

namespace fastlock::runner {
namespace {

using Judgement = std::pair<TestVerdict, std::string>;

Judgement judge_scenario(const Record& record) {
  const auto verdict = record.exit.status == static_cast<int>(ExitStatus::inconclusive) ? TestVerdict::inconclusive
                                                                                        : TestVerdict::failed;
  for (const auto& line : split_lines(record.output)) {
    if (line.starts_with("FAILED: ") || line.starts_with("INCONCLUSIVE: ")) {
      return {verdict, line.substr(line.find(' ') + 1)};
    }
  }
  return {verdict, record.exit.describe()};
}

// The explorer's error says what it cannot run.
Judgement judge_refusal(const Record& record) {
  for (const auto& line : split_lines(record.output)) {
    if (line.starts_with("fastlock: ")) return {TestVerdict::not_run, line.substr(line.find(' ') + 1)};
  }
  return judge_scenario(record);
}

// conformance/support/features.cpp prints the line.
Judgement judge_skip(const TestId& test, const Record& record) {
  if (test.suite == explore_suite && record.exit.succeeded()) {
    for (const auto reason : {search_of_skipped_case, search_without_thread}) {
      if (contains(record.output, reason)) return {TestVerdict::not_applicable, std::string(reason)};
    }
  }
  constexpr std::string_view mark = "NOT APPLICABLE: ";
  for (const auto& line : split_lines(record.output)) {
    if (line.starts_with(mark)) return {TestVerdict::not_applicable, line.substr(mark.size())};
  }
  return {TestVerdict::not_run, "skipped itself"};
}

Judgement judge_pass(const TestId& test, const Record& record) {
  if (contains(record.output, "[  PASSED  ] 0 tests")) return {TestVerdict::not_run, "GoogleTest ran no case"};
  if (test.proof.starts_with(search_without_failure) && !contains(record.output, test.proof)) {
    for (const auto& line : split_lines(record.output)) {
      if (!line.starts_with(search_without_failure)) continue;
      return {TestVerdict::inconclusive, concat("the time ran out with ", line.substr(0, line.find(" under ")),
                                                ", and a pass needs ", test.proof.substr(search_without_failure.size()),
                                                ". Shorten the test, or change its SCHEDULES or TIMEOUT")};
    }
  }
  if (!contains(record.output, test.proof))
    return {TestVerdict::not_run, concat(record.exit.describe(), ", but it never printed '", test.proof, "'")};
  // CTest passes a control on its output alone, even if the search then ended with an error or was inconclusive.
  if (test.suite == explore_suite && record.exit.status > static_cast<int>(ExitStatus::failed))
    return judge_scenario(record);
  return {TestVerdict::passed, ""};
}

Judgement judge_exit(const TestId& test, const Record& record, CTestStatus status) {
  // A failing program's own output may match the pattern of a search that was not applicable.
  const bool is_failed_search = test.suite == explore_suite && !record.exit.succeeded() && record.exit.status != 77;
  if (status == CTestStatus::skipped && !is_failed_search) return judge_skip(test, record);
  if (status == CTestStatus::passed) return judge_pass(test, record);
  if (record.exit.succeeded()) return {TestVerdict::failed, "exit status 0, but its CTest properties make it fail"};
  if (is_failed_search && record.exit.status == static_cast<int>(ExitStatus::error)) return judge_refusal(record);
  if (test.suite == stress_suite || test.suite == explore_suite) return judge_scenario(record);
  return {TestVerdict::failed, record.exit.describe()};
}

Judgement judge_ending(const TestId& test, const Record& record, CTestStatus status) {
  switch (record.ending) {
    case Record::Ending::hung:
      return {TestVerdict::hung, concat("still running after ", with_decimals(record.seconds, 1), " s")};
    case Record::Ending::flooded:
      return {TestVerdict::failed, concat("printed more than ", output_limit_mib, " MiB")};
    case Record::Ending::exited:
      return judge_exit(test, record, status);
    default:
      return {TestVerdict::not_run, "could not be started"};
  }
}

}  // namespace

Attempt judge(const TestId& test, Record record, CTestStatus status) {
  auto [verdict, reason] = judge_ending(test, record, status);
  auto histogram = test.suite == stress_suite ? take_histogram(record.output) : std::nullopt;
  Attempt attempt{verdict, std::move(reason), std::move(record.output), record.seconds, std::move(histogram)};
  if (verdict == TestVerdict::passed && test.proof == exhaustive_proof) {
    attempt.exhaustive = exhaustive_claim_in(attempt.output);
    if (!attempt.exhaustive) {
      attempt.verdict = TestVerdict::not_run;
      attempt.reason = "it did not state the bounds of its search";
    }
  }
  return attempt;
}

}  // namespace fastlock::runner
