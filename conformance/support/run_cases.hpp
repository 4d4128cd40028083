// The command line of a GoogleTest program in the matrix.
//
//   --list        prints each case that applies in this mode: its name, then the arguments that run it
//   --scoped      runs behavioural cases through the adapter's scoped form
//   --on-fibers   runs them on fibers
//
// A suite named like InflationInLightweightOrHeavy applies only in those modes. The program can be a fork server.
#pragma once

#include <functional>

#include "support/form.hpp"

namespace conformance {

// Calls set_up(form) before the cases run. A run in which no case ran, or one was skipped, fails.
int run_cases(int argc, char** argv, Form second_form, const std::function<void(Form)>& set_up);

}  // namespace conformance
