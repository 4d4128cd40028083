// Draws an explorer's failure for the page: its cause, and its events in a lane for each thread.
#pragma once

#include "base/explanation.hpp"

namespace fastlock::runner {

// It needs report.css, and no script.
std::string failure_drawing(const Explanation& explanation);

}  // namespace fastlock::runner
