// Copies the matrix out of a build tree, into a tree that works wherever it is moved.
#pragma once

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

// Throws Error if a configured target is not built.
void write_installed_tree(const Tree& tree, const fs::path& directory);

}  // namespace fastlock::runner
