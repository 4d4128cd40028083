// The histogram in the logs of a bundle whose stress program had no --json.
#pragma once

#include <string_view>

#include "runner/results/histogram.hpp"

namespace fastlock::runner {

std::optional<Histogram> find_prose_histogram(std::string_view output);

}  // namespace fastlock::runner
