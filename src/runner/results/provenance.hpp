// What a run's tests were built from, and what they run on.
#pragma once

#include "runner/results/results.hpp"

namespace fastlock::runner {

Host this_host();

// With the programs of those tests that are the target's.
Toolchain toolchain_of(const Target& target, const Tree& tree, const std::vector<Test>& tests);

// Throws Error unless the tests' targets were all built to the end, from one commit.
std::string commit_of(const Tree& tree, const std::vector<Test>& tests);

}  // namespace fastlock::runner
