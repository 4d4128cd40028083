// The results of a run before any test has ended: what it will run, on what, and built from what.
#pragma once

#include <string>

#include "runner/results.hpp"
#include "runner/selection.hpp"

namespace fastlock::runner {

// Reads "I/N". Throws Error for anything else.
Shard parse_shard(const std::string& text);

// Cuts the selection down to the shard, and returns results with one unfinished test for each that remains.
Results plan_run(const Tree& tree, Selection& selection, Shard shard, const std::string& command);

std::string digest(std::string_view text);
int usable_cores();

}  // namespace fastlock::runner
