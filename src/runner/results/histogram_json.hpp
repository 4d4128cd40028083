// A histogram as JSON, which is the same in the stress program's output and in results.json.
#pragma once

#include <nlohmann/json.hpp>

#include "runner/results/histogram.hpp"

namespace fastlock::runner {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutcomeCount, values, count, expectation, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Histogram, scenario, samples, overlapped, seconds, seed, outcomes)

}  // namespace fastlock::runner
