// Results as JUnit XML.
#pragma once

#include <string>

#include "runner/results/results.hpp"

namespace fastlock::runner {

// One <testsuite> for each target of each run. A test that neither passed nor failed is an <error>, never <skipped>.
std::string junit_report(const Results& results);

}  // namespace fastlock::runner
