// Runs a selection of tests from start to verdict.
#pragma once

#include <string>

#include "runner/error.hpp"
#include "runner/selection.hpp"

namespace fastlock::runner {

struct RunOptions {
  std::string program;  // How the user calls fastlock, for the commands that repeat failures.
};

// Shows progress, then prints the report. If a signal stops the run, reports what it has and throws Stopped.
ExitStatus run_tests(const Tree& tree, const Selection& selection, const RunOptions& options);

}  // namespace fastlock::runner
