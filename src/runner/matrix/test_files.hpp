// Which files of the build tree a test uses.
#pragma once

#include <optional>
#include <vector>

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

bool needs_dynamic_loader(const fs::path& program);

// Where the test's own program is among its arguments, after any emulator or the explorer: the first executable inside
// the tree.
std::optional<std::size_t> program_position(const Test& test, const Tree& tree);

// The files that the test's arguments and environment name, and the shared libraries beside a dynamic program. They
// are relative to the tree.
std::vector<fs::path> files_used(const Test& test, const Tree& tree);

// Copies those files to the same relative paths under the directory, unless they are there already.
void copy_files_used(const Test& test, const Tree& tree, const fs::path& directory);

}  // namespace fastlock::runner
