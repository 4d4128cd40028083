// The final states that herd7's output allows for each test.
#pragma once

#include <map>
#include <set>
#include <string>

namespace fastlock::explorer::litmus {

// A final state in a form that ignores order, brackets, number base and the letter case of registers.
using StateKey = std::map<std::string, std::string>;
StateKey parse_state(std::string_view line);

struct Allowed {
  std::set<StateKey> states;
  bool meets_condition = false;
};

// By test name. Throws Error, starting "line N: ".
std::map<std::string, Allowed> parse_herd_log(std::string_view text);

}  // namespace fastlock::explorer::litmus
