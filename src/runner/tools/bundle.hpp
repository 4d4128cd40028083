// Packs one target's static programs, and a script that runs them, for a machine with no toolchain.
#pragma once

#include "runner/results/results.hpp"

namespace fastlock::runner {

// Writes a .tar.gz that unpacks to fastlock-<target>/. Returns its plan: the tests that it holds and leaves out.
Results write_bundle(const Tree& tree, const std::string& target, const fs::path& archive);

}  // namespace fastlock::runner
