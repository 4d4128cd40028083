// Results as the text of results.json.
#pragma once

#include <string>

#include "runner/results/results.hpp"

namespace fastlock::runner {

std::string results_json(const Results& results);

// Throws Error, naming the file, unless it holds whole and consistent results of a version that we know.
Results read_results_file(const fs::path& file);

}  // namespace fastlock::runner
