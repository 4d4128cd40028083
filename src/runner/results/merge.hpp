// Joins the results of several runs.
#pragma once

#include <vector>

#include "runner/results/results.hpp"

namespace fastlock::runner {

struct Part {
  fs::path directory;
  Results results;
};

// Throws Error if the commits differ, a run is there twice, or a sharded run lacks a shard or has one twice.
void check_parts(const std::vector<Part>& parts);

Results merge(std::vector<Part> parts);

// For each target that the runs took from different builds, what differs. Such runs may be merged, because a native and
// a cross build of one commit differ too.
std::map<std::string, std::string> differences_of_builds(const Results& results);

}  // namespace fastlock::runner
