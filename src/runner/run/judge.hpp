// Turns the way a test ended into a verdict.
#pragma once

#include "runner/process/supervisor.hpp"
#include "runner/results/results.hpp"

namespace fastlock::runner {

// What the test's CTest properties make of its exit status and output.
enum class CTestStatus { passed, skipped, failed };

Attempt judge(const TestId& test, Record record, CTestStatus status);

}  // namespace fastlock::runner
