// The directory that --out names.
#pragma once

#include "runner/results/results.hpp"

namespace fastlock::runner {

// Writes results.json, junit.xml and report.html.
void write_results(const fs::path& directory, const Results& results);

// Reads what write_results() or a bundle's script left there.
Results read_results(const fs::path& directory);

// Copies the files that the results name. Drops one that is missing from the results, and says so on stderr.
void copy_evidence(Results& results, const fs::path& from, const fs::path& to);

}  // namespace fastlock::runner
