// Measures how long a failure takes to shrink and explain.
#pragma once

#include "explorer/program/program.hpp"

namespace fastlock::explorer {

// For a scenario of the lock, whose fast path it first breaks.
double seconds_to_explain(Launch launch);

}  // namespace fastlock::explorer
