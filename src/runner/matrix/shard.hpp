// One of several equal parts of a selection.
#pragma once

#include "runner/matrix/build_tree.hpp"

namespace fastlock::runner {

struct Shard {
  std::size_t index = 1;  // From 1.
  std::size_t count = 1;
};

// Reads "I/N". Throws Error for anything else.
Shard parse_shard(const std::string& text);

// Throws Error if there are more shards than tests.
void keep_shard(std::vector<Test>& tests, Shard shard);

}  // namespace fastlock::runner
