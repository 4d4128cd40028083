// Results as the text of results.json.
#pragma once

#include <string>

#include "runner/results.hpp"

namespace fastlock::runner {

std::string results_json(const Results& results);

// Throws Error, naming the file, unless it holds whole and consistent results of a version that we know.
Results read_results_file(const fs::path& file);

// The text, with U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(const std::string& text);

}  // namespace fastlock::runner
