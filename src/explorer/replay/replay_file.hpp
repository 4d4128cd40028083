// The file in which a schedule is saved. docs/explorer.md describes its format.
#pragma once

#include "explorer/core/outcome.hpp"
#include "explorer/core/revisions.hpp"

namespace fastlock::explorer {

struct Replay {
  std::string path;
  std::string sha256;
  std::string architecture;
  std::string cpu;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::vector<Address> contended;
  std::vector<Choice> choices;
  std::uint64_t ordered_schedules = 0;

  // What the schedule must come to.
  Verdict verdict = Verdict::passed;
  std::uint64_t steps = 0;

  unsigned revision = revisions.back().number;

  bool operator==(const Replay&) const = default;
};

// Both throw Error.
std::string format_replay(const Replay& replay);
Replay parse_replay(std::string_view text);

}  // namespace fastlock::explorer
