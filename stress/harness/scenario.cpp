// The list of scenarios.
#include "harness/scenario.hpp"

#include <algorithm>
#include <stdexcept>
#include <string_view>

namespace stress {

Scenario::Scenario(ActorSet* owned_cast, std::initializer_list<Row> a_table, Limits a_limits, const char* file)
    : name(file), cast(owned_cast), table(a_table), limits(a_limits) {
  name.erase(0, name.rfind('/') + 1);
  name.erase(name.rfind('.'));
  // The explorer knows an outcome by its reason, so another row with the same one would stand in for it.
  for (const Row& row : table) {
    if (row.expect != Expect::interesting) continue;
    if (std::ranges::count(table, std::string_view(row.reason), &Row::reason) > 1)
      throw std::logic_error(name + ": an interesting row needs a reason of its own, not '" + row.reason + "'");
  }
  all().push_back(this);
}

Scenario::~Scenario() { std::erase(all(), this); }

std::vector<const Scenario*>& Scenario::all() {
  static std::vector<const Scenario*> scenarios;
  return scenarios;
}

const Row* Scenario::find(const Outcome& outcome) const {
  const auto row = std::ranges::find(table, outcome, &Row::outcome);
  return row == table.end() ? nullptr : &*row;
}

bool Scenario::is_control() const { return std::ranges::any_of(table, &Row::is_race); }

}  // namespace stress
