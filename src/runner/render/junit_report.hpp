// Results as JUnit XML.
#pragma once

#include <string>

#include "runner/results/results.hpp"

namespace fastlock::runner {

// One <testsuite> for each target of each run. Only a test that is not applicable is <skipped>. Any other that neither
// passed, failed nor hung is an <error>.
std::string junit_report(const Results& results);

}  // namespace fastlock::runner
