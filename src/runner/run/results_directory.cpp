// The directory that --out names.
#include "runner/run/results_directory.hpp"

#include <iostream>

#include "runner/render/html_report.hpp"
#include "runner/render/junit_report.hpp"
#include "runner/results/results_file.hpp"
#include "runner/run/board_log.hpp"

namespace fastlock::runner {

void write_results(const fs::path& directory, const Results& results) {
  // A later report would read the board's log, and pass over these results.
  if (has_board_log(directory))
    throw Error(directory.string() + " holds a board's results: give --out another directory");
  write_file(directory / "results.json", results_json(results));
  write_file(directory / "junit.xml", junit_report(results));
  write_file(directory / "report.html", html_report(results));
}

Results read_results(const fs::path& directory) {
  if (!fs::is_directory(directory)) throw Error(directory.string() + " is not a directory of results");
  return has_board_log(directory) ? read_board_log(directory) : read_results_file(directory / "results.json");
}

void copy_evidence(Results& results, const fs::path& from, const fs::path& to) {
  const auto copy = [&](const std::string& file) {
    // Results come from other machines, so a link must not bring one of this machine's files into the report.
    if (!fs::is_regular_file(from / file) || fs::canonical(from / file) != fs::canonical(from) / file) {
      std::cerr << "fastlock: " << (from / file).string() << " is missing, so the report leaves it out\n";
      return false;
    }
    fs::create_directories((to / file).parent_path());
    if (!fs::exists(to / file))
      fs::copy_file(from / file, to / file);  // Paths hold a run's id, so it is the same file.
    return true;
  };
  for (auto& test : results.tests) std::erase_if(test.evidence, std::not_fn(copy));
}

}  // namespace fastlock::runner
