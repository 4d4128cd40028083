// What a user may write in place of a test's whole name.
#include "runner/matrix/name_pattern.hpp"

#include <fnmatch.h>

#include "base/suggestion.hpp"

namespace fastlock::runner {

bool matches_name(const std::string& pattern, const std::string& name) {
  const auto parts = concat('.', name, '.');
  return contains(parts, concat('.', pattern, '.')) ||
         fnmatch(concat("*.", pattern, ".*").c_str(), parts.c_str(), 0) == 0;
}

Strings names_matching(const std::string& pattern, const Strings& names) {
  if (contains(names, pattern)) return {pattern};
  Strings matching;
  std::ranges::copy_if(names, std::back_inserter(matching),
                       [&](const std::string& name) { return matches_name(pattern, name); });
  return matching;
}

Strings likely_patterns(const std::string& pattern, const Strings& names) {
  const auto length = std::ssize(split(pattern, '.'));
  Strings short_names;
  for (const auto& name : names) {
    const auto parts = split(name, '.');
    for (auto first = parts.begin(); parts.end() - first >= length; ++first)
      short_names.push_back(join(Strings(first, first + length), "."));
  }
  if (pattern.ends_with('*')) {
    for (auto& name : short_names) name = name.substr(0, pattern.size() - 1) + "*";
  }
  return likely_names(pattern, short_names);
}

}  // namespace fastlock::runner
