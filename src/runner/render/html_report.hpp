// Results as one self-contained page.
#pragma once

#include <string>

#include "runner/results/results.hpp"

namespace fastlock::runner {

std::string html_report(const Results& results);

}  // namespace fastlock::runner
