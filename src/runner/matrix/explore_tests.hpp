// The tests that run a scenario in the explorer, and the command that takes a stress failure there.
#pragma once

#include <optional>
#include <string>

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

// The command of such a test is: fastlock explore OPTION... -- PROGRAM ARGUMENT...
// This is where its program is among those words. Empty for any other test.
std::optional<std::size_t> explored_program(const Test& test);

// The program as the explorer runs it, with the environment that it sees. The test must have an explored program.
Command guest_of(const Test& test);

// The command that searches a stress test's scenario in the explorer, from the same binary if the explorer can run
// that, and otherwise from another target's. Empty for any other test, or if there is no such binary. `program` is how
// the user calls fastlock.
std::string explore_command(const std::string& program, const Test& test, const Tree& tree);

}  // namespace fastlock::runner
