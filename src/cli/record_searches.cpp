// The half of fastlock explore --out that writes the results. The explorer starts it: see command/search_record.hpp.
#include <iostream>

#include "base/hashes.hpp"
#include "command/search_record.hpp"
#include "command/subcommand.hpp"
#include "runner/matrix/suites.hpp"
#include "runner/run/plan.hpp"
#include "runner/run/results_directory.hpp"

namespace fastlock::cli {
namespace {

void record_search(runner::Results& results, const SearchRecord& record, const fs::path& out) {
  const auto test = std::ranges::find(results.tests, runner::TestVerdict::unfinished, &runner::TestResult::verdict);
  const auto* verdict = std::ranges::find(runner::verdict_names, record.verdict);
  if (test == results.tests.end() || verdict == runner::verdict_names.end())
    throw Error("this is not the record of a search");
  const double seconds = static_cast<double>(parse_integer(record.milliseconds).value_or(0)) / 1000;
  test->add({static_cast<runner::TestVerdict>(verdict - runner::verdict_names.begin()), valid_utf8(record.reason),
             valid_utf8(record.output), seconds},
            1);
  if (!record.explanation.empty()) test->explanation = parse_explanation(record.explanation);
  if (test->verdict == runner::TestVerdict::passed)
    test->exhaustive = runner::exhaustive_claim_in(valid_utf8(record.output));
  test->repeat = valid_utf8(record.repeat);
  results.runs[0].seconds += seconds;
  if (record.replay.empty()) return;
  test->evidence = {concat("evidence/", results.runs[0].id, "/", test - results.tests.begin() + 1, ".json")};
  write_file(out / test->evidence[0], record.replay);
}

ExitStatus record_searches(CommandLine& line) {
  const Strings& words = line.arguments();
  if (words.size() != 5) throw Error("this is for fastlock explore --out, from the same build");
  const std::string program = valid_utf8(words[3]);
  const std::string suite(runner::explore_suite);
  runner::Results results{"unknown", {}, {program}, {suite}, {}, {runner::new_run(valid_utf8(words[1]))}, {}};
  runner::Run& run = results.runs[0];
  run.seed = parse_integer(words[2]);
  run.exhaustive = words[4];

  std::optional<runner::ResultsDirectory> directory;
  while (const std::optional<SearchRecord> record = read_search_record(std::cin)) {
    if (record->verdict == SearchRecord::planned) {
      const std::string& target = record->target;
      if (!contains(results.targets, target)) {
        results.targets.push_back(target);
        run.toolchains.push_back({target, "", "the explorer"});
      }
      const std::string name = join({target, program, suite, valid_utf8(record->name)}, ".");
      results.tests.push_back({{name, target, program, suite}, {}});
      run.selection = digest(run.selection + name);
      ++run.test_count;
      continue;
    }
    if (record->verdict != SearchRecord::begin) record_search(results, *record, words[0]);
    if (!directory) directory.emplace(words[0], results.runs);
    directory->write(results);
    std::cout << '.' << std::flush;
  }
  return ExitStatus::passed;
}

const Subcommand record_subcommand(record_searches_subcommand, "", record_searches);

}  // namespace
}  // namespace fastlock::cli
