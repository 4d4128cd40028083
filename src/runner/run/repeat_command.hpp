// The command that repeats one test alone.
#pragma once

#include <string>

#include "runner/run/plan.hpp"

namespace fastlock::runner {

// `test` is as one attempt ran it. A search gets that attempt's seed and budget, and so repeats exactly. A stress
// scenario gets its seed, and at least 10 s to fail in.
std::string repeat_command(const Test& test, const Invocation& invocation);

}  // namespace fastlock::runner
