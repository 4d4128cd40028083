// Failures as the workflow commands with which GitHub Actions puts a note on a line of the source.
#pragma once

#include <string>

#include "runner/results/results.hpp"

namespace fastlock::runner {

// A line for each note. Only a file inside `checkout` can carry one, and is named relative to it.
std::string github_annotations(const Results& results, const fs::path& checkout);

}  // namespace fastlock::runner
