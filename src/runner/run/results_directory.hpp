// The directory that --out names.
#pragma once

#include "runner/results/results.hpp"

namespace fastlock::runner {

// A directory that one command writes its results to, and that no other may use for as long as this object lives.
class ResultsDirectory {
 public:
  // Throws Error if another command is using it. Results that are there already, if they hold a failure that is not in
  // one of `runs`, become earlier-N.json and earlier-N.html.
  ResultsDirectory(fs::path path, const std::vector<Run>& runs);
  ResultsDirectory(const ResultsDirectory&) = delete;
  ResultsDirectory& operator=(const ResultsDirectory&) = delete;
  ~ResultsDirectory();

  // Writes results.json, junit.xml and report.html.
  void write(const Results& results) const;

 private:
  fs::path path_;
  int lock_ = -1;
};

// Reads what a ResultsDirectory or a bundle's script left in a directory, or one file of results.
Results read_results(const fs::path& path);

// Copies the files that the results name. Drops one that is missing from the results, and says so on stderr.
void copy_evidence(Results& results, const fs::path& from, const fs::path& to);

}  // namespace fastlock::runner
