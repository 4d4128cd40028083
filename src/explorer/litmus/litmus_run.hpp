// Runs a litmus test on the same machine as any program, and reports it as herd7 does.
#pragma once

#include <set>

#include "explorer/litmus/herd_log.hpp"
#include "explorer/litmus/litmus_file.hpp"
#include "explorer/machine/bare_machine.hpp"

namespace fastlock::explorer::litmus {

BareProgram assemble_test(const Test& test);

// Enough for the rarest state of the usual shapes with this many threads.
std::uint64_t default_schedules(const Test& test);

// The final states seen. Throws Error if the test crashes or does not end.
std::set<State> run_test(const Test& test, std::uint64_t schedules, std::uint64_t seed);

std::string format_state(const Test& test, const State& state);
std::string format_result(const Test& test, const std::set<State>& states);

// Those of `states` that herd7 does not allow. Throws Error if its states list other registers and locations.
std::vector<std::string> forbidden_states(const Test& test, const std::set<State>& states, const Allowed& allowed);

}  // namespace fastlock::explorer::litmus
