// Reads what a bundle's script wrote on a board. Each line of board.log is a keyword and its value: see bundle_run.sh.
#include "runner/run/board_log.hpp"

#include "base/hashes.hpp"
#include "runner/results/results_file.hpp"
#include "runner/run/judge.hpp"
#include "runner/run/prose_histogram.hpp"

namespace fastlock::runner {
namespace {

// "test NUMBER ENDING STATUS SECONDS", with the output in logs/NUMBER.txt.
void read_test_line(const std::string& value, const fs::path& directory, Results& results) {
  std::istringstream words(value);
  std::size_t number = 0;
  std::string ending;
  int status = 0;
  Record record;
  words >> number >> ending >> status >> record.seconds;
  if (!words || number >= results.tests.size() || (ending != "exited" && ending != "hung")) {
    throw Error("this is not the result of a test");
  }
  record.ending = ending == "hung" ? Record::Ending::hung : Record::Ending::exited;
  record.exit = status > 128 ? Exit{.signal = status - 128} : Exit{.status = status};
  record.output = without_middle(read_file(directory / "logs" / concat(number, ".txt")));
  auto& test = results.tests[number];
  const auto unless_passed = status == 77 ? CTestStatus::skipped : CTestStatus::failed;
  auto attempt = judge(test, record, status == 0 ? CTestStatus::passed : unless_passed);
  if (test.suite == stress_suite && !attempt.histogram) attempt.histogram = find_prose_histogram(attempt.output);
  test.add(std::move(attempt), 1);
  auto& run = results.runs[0];
  run.seconds += record.seconds;
  if (test.histogram) run.seed = test.histogram->seed;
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
}

}  // namespace

bool has_board_log(const fs::path& directory) { return fs::exists(directory / "board.log"); }

Results read_board_log(const fs::path& directory) {
  auto results = read_results_file(directory / "plan.json");
  const auto file = directory / "board.log";
  auto text = read_file(file);
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  std::map<std::string, std::string> facts;
  std::string place;
  try {
    int number = 0;
    for (const auto& line : split_lines(text)) {
      place = concat(", line ", ++number);
      std::istringstream words(line);
      std::string keyword;
      std::string value;
      words >> keyword;
      for (std::string word; words >> word;) value += value.empty() ? word : " " + word;
      std::ranges::transform(keyword, keyword.begin(), [](unsigned char c) { return std::tolower(c); });
      if (keyword == "test") read_test_line(value, directory, results);
      facts[keyword] = value;
    }
    place.clear();
    apply_facts(facts, results);
  } catch (const Error& error) {
    throw Error(concat("cannot use ", file.string(), place, ": ", error.what()));
  }
  return results;
}

}  // namespace fastlock::runner
