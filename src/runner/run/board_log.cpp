// Reads what a bundle's script wrote on a board. Each line of board.log is a keyword and its value: see bundle_run.sh.
#include "runner/run/board_log.hpp"

#include <iostream>
#include <sstream>

#include "base/hashes.hpp"
#include "runner/results/prose_histogram.hpp"
#include "runner/results/results_file.hpp"
#include "runner/run/judge.hpp"

namespace fastlock::runner {
namespace {

// What follows "test": NUMBER ENDING STATUS SECONDS.
struct TestLine {
  std::size_t number = 0;
  Record record;
};

std::optional<TestLine> parse_test_line(const std::string& value, std::size_t test_count) {
  std::istringstream fields(value);
  TestLine line;
  std::string ending;
  int status = 0;
  fields >> line.number >> ending >> status >> line.record.seconds;
  if (!fields || line.number >= test_count || (ending != "exited" && ending != "hung")) return std::nullopt;
  line.record.ending = ending == "hung" ? Record::Ending::hung : Record::Ending::exited;
  line.record.exit = status > 128 ? Exit{.signal = status - 128} : Exit{.status = status};
  return line;
}

// Without its log, a failure is still a failure, but nothing bears out a pass.
Attempt judge_with_log(const TestId& test, Record record, const fs::path& log) {
  auto status = record.exit.status == 77 ? CTestStatus::skipped : CTestStatus::failed;
  if (record.exit.succeeded()) status = CTestStatus::passed;
  try {
    record.output = without_middle(read_file(log));
  } catch (const Error& error) {
    record.output = concat("fastlock: ", error.what(), '\n');
    if (status != CTestStatus::failed) return {TestVerdict::not_run, "its log is lost", record.output, record.seconds};
  }
  auto attempt = judge(test, std::move(record), status);
  if (test.suite == stress_suite && !attempt.histogram) attempt.histogram = find_prose_histogram(attempt.output);
  return attempt;
}

void add_test_line(const TestLine& line, const fs::path& directory, Results& results) {
  auto& test = results.tests[line.number];
  test.add(judge_with_log(test, line.record, directory / "logs" / concat(line.number, ".txt")), 1);
  auto& run = results.runs[0];
  run.seconds += line.record.seconds;
  if (test.histogram) run.seed = test.histogram->seed;
}

// After run.sh TEST..., the other tests of the bundle are no part of the run.
void keep_chosen_tests(const std::string& numbers, Results& results) {
  const auto chosen = words(numbers);
  std::vector<TestResult> kept;
  for (std::size_t number = 0; number < results.tests.size(); ++number) {
    const auto& test = results.tests[number];
    if (test.attempts > 0 || std::ranges::count(chosen, concat(number)) > 0) kept.push_back(test);
  }
  if (kept.empty()) return;
  auto& run = results.runs[0];
  run.command += concat(", with ", kept.size(), " of its ", count_of(run.test_count, "test"));
  run.test_count = kept.size();
  results.tests = std::move(kept);
}

void apply_facts(const std::map<std::string, std::string>& facts, Results& results) {
  const auto fact = [&](const std::string& name) {
    if (!facts.contains(name)) throw Error("it has no '" + name + "' line");
    return facts.at(name);
  };
  if (fact("version") != "1") throw Error("it has version " + fact("version") + ", and this fastlock reads version 1");
  auto& run = results.runs[0];
  if (fact("bundle") != run.id) throw Error("it comes from another bundle than the plan.json beside it");
  run.started = fact("started");
  run.id += "-" + digest(run.started + fact("process"));
  run.machine = {fact("cpu"), fact("model"), fact("kernel"), std::atoi(fact("cores").c_str())};
  for (auto& toolchain : run.toolchains) toolchain.emulator = fact("emulator");
  for (auto& test : results.tests) test.emulated = !fact("emulator").empty();
  if (facts.contains("chosen")) keep_chosen_tests(fact("chosen"), results);
}

}  // namespace

bool has_board_log(const fs::path& directory) { return fs::exists(directory / "board.log"); }

Results read_board_log(const fs::path& directory) {
  auto results = read_results_file(directory / "plan.json");
  const auto file = directory / "board.log";
  auto text = read_file(file);
  text.erase(text.find_last_not_of(std::string_view(" \t\r\n\0", 5)) + 1);  // A power cut can leave zeros at the end.
  const auto lines = trimmed_lines(text);
  std::map<std::string, std::string> facts;
  std::string place;
  try {
    for (std::size_t index = 0; index < lines.size(); ++index) {
      place = concat(", line ", index + 1);
      const auto fields = words(lines[index]);
      if (fields.empty()) continue;
      const auto keyword = lower_case(fields[0]);
      const auto value = join({fields.begin() + 1, fields.end()}, " ");
      if (keyword != "test") {
        facts[keyword] = value;
      } else if (const auto line = parse_test_line(value, results.tests.size())) {
        add_test_line(*line, directory, results);
      } else if (index + 1 == lines.size()) {
        std::cerr << concat("fastlock: ", file.string(), place, " is cut off, so its test counts as unfinished\n");
      } else {
        throw Error("this is not the result of a test");
      }
    }
    place.clear();
    apply_facts(facts, results);
  } catch (const Error& error) {
    throw Error(concat("cannot use ", file.string(), place, ": ", error.what()));
  }
  return results;
}

}  // namespace fastlock::runner
