// Guesses which name a mistyped word was meant to be.
#include "base/suggestion.hpp"

#include <map>
#include <set>

namespace fastlock::inline base {
namespace {

constexpr std::size_t most_guesses = 3;

std::string comparable(std::string_view name) {
  return lower_case(name.substr(std::min(name.find_first_not_of('-'), name.size())));
}

// A slip adds, drops or changes a letter, or swaps two neighbours. Any count above `most` comes out as most + 1.
std::size_t slips_between(std::string_view a, std::string_view b, std::size_t most) {
  while (!a.empty() && !b.empty() && a[0] == b[0]) {
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  const std::size_t surplus = std::max(a.size(), b.size()) - std::min(a.size(), b.size());
  if (a.empty() || b.empty() || surplus > most) return std::min(surplus, most + 1);
  if (most == 0) return 1;
  const auto after = [&](std::size_t of_a, std::size_t of_b) {
    return 1 + slips_between(a.substr(of_a), b.substr(of_b), most - 1);
  };
  const bool is_swap = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return std::min({after(1, 0), after(0, 1), after(1, 1), is_swap ? after(2, 2) : most + 1});
}

}  // namespace

Strings likely_names(std::string_view word, const Strings& names) {
  const std::string typed = comparable(word);
  if (typed.empty()) return {};
  const std::size_t most_slips = std::min<std::size_t>(typed.size() / 3, 3);
  std::map<std::size_t, Strings> by_slips;
  Strings longer;
  for (const auto& name : std::set(names.begin(), names.end())) {
    const std::string candidate = comparable(name);
    if (const auto slips = slips_between(typed, candidate, most_slips); slips <= most_slips)
      by_slips[slips].push_back(name);
    if (candidate.starts_with(typed) || (typed.size() > 2 && contains(candidate, typed))) longer.push_back(name);
  }
  std::ranges::sort(longer, {}, [](const std::string& name) { return std::pair(name.size(), name); });
  Strings guesses = by_slips.empty() ? longer : by_slips.begin()->second;
  guesses.resize(std::min(guesses.size(), most_guesses));
  return guesses;
}

std::string did_you_mean(const Strings& guesses) {
  if (guesses.empty()) return "";
  const std::string others = join({guesses.begin(), guesses.end() - 1}, "', '");
  return concat(" Did you mean '", others, others.empty() ? "" : "' or '", guesses.back(), "'?");
}

Error unknown_name(std::string_view kind, std::string_view word, const Strings& names) {
  return Error{concat("unknown ", kind, " '", word, "'.", did_you_mean(likely_names(word, names)), " The ", kind,
                      "s are: ", join(names))};
}

}  // namespace fastlock::inline base
