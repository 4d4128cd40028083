// The directory that --out names.
#include "runner/run/results_directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <iostream>

#include "runner/render/html_report.hpp"
#include "runner/render/junit_report.hpp"
#include "runner/results/results_file.hpp"
#include "runner/run/board_log.hpp"

namespace fastlock::runner {
namespace {

bool has_failure_outside(const fs::path& file, const std::vector<Run>& runs) {
  try {
    const auto earlier = read_results_file(file);
    return std::ranges::any_of(earlier.tests, [&](const TestResult& test) {
      return test.is_failure() && std::ranges::count(runs, earlier.runs[test.run].id, &Run::id) == 0;
    });
  } catch (const Error&) {
    return true;  // It may have one, and another version may be able to read it.
  }
}

// The files stay in the same directory, so their paths to the evidence still hold.
void keep_earlier_failures(const fs::path& directory, const std::vector<Run>& runs) {
  if (!fs::exists(directory / "results.json") || !has_failure_outside(directory / "results.json", runs)) return;
  int number = 1;
  const auto kept = [&](const char* extension) { return directory / concat("earlier-", number, extension); };
  while (fs::exists(kept(".json")) || fs::exists(kept(".html"))) ++number;
  fs::rename(directory / "results.json", kept(".json"));
  if (fs::exists(directory / "report.html")) fs::rename(directory / "report.html", kept(".html"));
  std::cerr << "fastlock: an earlier run did not pass, so its results are kept as " << kept(".json").string() << '\n';
}

}  // namespace

ResultsDirectory::ResultsDirectory(fs::path path, const std::vector<Run>& runs) : path_(std::move(path)) {
  // A later report would read the board's log, and pass over these results.
  if (has_board_log(path_)) throw Error(path_.string() + " holds a board's results: give --out another directory");
  fs::create_directories(path_);
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  try {
    // A file system that has no locks can still hold results.
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      throw Error("another run is writing to " + path_.string() + ": give --out another directory");
    keep_earlier_failures(path_, runs);
  } catch (...) {
    close(lock_);
    throw;
  }
}

ResultsDirectory::~ResultsDirectory() { close(lock_); }

void ResultsDirectory::write(const Results& results) const {
  write_file(path_ / "results.json", results_json(results));
  write_file(path_ / "junit.xml", junit_report(results));
  write_file(path_ / "report.html", html_report(results));
}

Results read_results(const fs::path& path) {
  if (fs::is_regular_file(path)) return read_results_file(path);
  if (!fs::is_directory(path)) throw Error(path.string() + " is not a directory of results");
  return has_board_log(path) ? read_board_log(path) : read_results_file(path / "results.json");
}

void copy_evidence(Results& results, const fs::path& from, const fs::path& to) {
  const auto copy = [&](const std::string& file) {
    // Results come from other machines, so a link must not bring one of this machine's files into the report.
    if (!fs::is_regular_file(from / file) || fs::canonical(from / file) != fs::canonical(from) / file) {
      std::cerr << "fastlock: " << printable((from / file).string()) << " is missing, so the report leaves it out\n";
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
