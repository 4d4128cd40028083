// One of several equal parts of a selection.
#include "runner/matrix/shard.hpp"

#include <charconv>

#include "base/error.hpp"

namespace fastlock::runner {

Shard parse_shard(const std::string& text) {
  Shard shard{0, 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, shard.index).ptr;
  const bool whole = slash != end && *slash == '/' && std::from_chars(slash + 1, end, shard.count).ptr == end;
  if (!whole || shard.index < 1 || shard.index > shard.count) {
    throw Error("--shard needs I/N with I from 1 to N, such as 2/3, not '" + text + "'");
  }
  return shard;
}

// Deals the tests out in turn, so that each shard gets its share of every slow target and suite.
void keep_shard(std::vector<Test>& tests, Shard shard) {
  if (shard.count > tests.size()) {
    throw Error(concat("cannot make ", shard.count, " shards from a selection of ", tests.size(), " tests"));
  }
  std::vector<Test> kept;
  for (auto index = shard.index - 1; index < tests.size(); index += shard.count)
    kept.push_back(std::move(tests[index]));
  tests = std::move(kept);
}

}  // namespace fastlock::runner
