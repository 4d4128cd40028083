// Opens gdb on one test.
#pragma once

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

// Replaces this process with gdb, which gets the extra arguments after its own. A native test has not been started:
// `run` starts it. An emulated one waits at its first instruction: `continue` lets it go. A test
// of the explorer is searched first, and gdb gets the failing schedule if there is one.
[[noreturn]] void debug_test(const Tree& tree, Test test, const Strings& gdb_arguments);

}  // namespace fastlock::runner
