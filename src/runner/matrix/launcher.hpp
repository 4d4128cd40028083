// Turns address randomisation off for a sanitizer's programs, which abort at start-up if it is high. Some containers
// forbid that, so the machine that runs a test decides, and not the one that built it.
#pragma once

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

// The words that go before a program of the target on this machine.
Strings launcher_for(const Target& target);

// Takes off the launcher that toolchains/cmake/sub_build.cmake chose.
void remove_launcher(Test& test);

// Puts this machine's launcher in its place.
void fit_launcher(Test& test, const Tree& tree);

}  // namespace fastlock::runner
