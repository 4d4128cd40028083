// Finds the cause of a failure by experiment.
#pragma once

#include "explorer/diagnosis/laboratory.hpp"

namespace fastlock::explorer {

// Fills in the remedy for a failing schedule, and what a further search with it came to. The laboratory has the
// schedule's contended cells. The effort is bounded in instructions, so the result is the same on every host.
void diagnose(Laboratory& laboratory, const Outcome& failure, Diagnosis& diagnosis);

}  // namespace fastlock::explorer
