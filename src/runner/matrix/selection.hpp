// Chooses the part of the matrix that the user asked for.
#pragma once

#include <vector>

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

// An empty list allows everything.
struct Filter {
  Strings targets{};
  Strings modes{};
  Strings suites{};
  Strings names{};  // Patterns: see name_pattern.hpp.
};

struct Selection {
  Strings targets;  // These three are in the tree's order.
  Strings modes;
  Strings suites;
  std::vector<Test> tests;
  Strings left_out;   // Default targets that the filter allows and this build lacks, and likewise the explorer.
  Strings unchecked;  // The rows whose cell for the explorer is selected, but which it does not run.
};

// Throws Error for an unknown name, a target that is not configured, and a selected cell with no tests.
Selection select_tests(const Tree& tree, const Filter& filter);

// Every cell of these targets, or else of the configured ones, as if none were built.
Selection select_before_build(const Tree& tree, const Strings& targets);

// Throws Error if a compiler or an emulator of these targets is missing.
void require_tools(const Tree& tree, const Strings& targets);

}  // namespace fastlock::runner
