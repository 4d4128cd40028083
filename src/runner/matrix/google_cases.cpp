// The cases of a GoogleTest program, and how to run exactly one of them.
#include "runner/matrix/google_cases.hpp"

namespace fastlock::runner {
namespace {

bool is_filter_sign(char letter) { return std::string_view(":-*?").find(letter) != std::string_view::npos; }

}  // namespace

Strings cases_in_listing(std::string_view listing) {
  Strings names;
  std::string suite;
  for (const auto& line : split_lines(listing)) {
    const auto entry = line.substr(0, std::min(line.find("  # TypeParam = "), line.find("  # GetParam() = ")));
    if (!entry.starts_with("  ")) {
      suite = entry.ends_with('.') ? entry : "";
    } else if (!suite.empty()) {
      names.push_back(suite + entry.substr(2));
    }
  }
  return names;
}

bool is_disabled_case(const std::string& name) {
  return name.starts_with("DISABLED_") || contains(name, ".DISABLED_") || contains(name, "/DISABLED_");
}

std::string filter_for_case(const std::string& name) {
  std::string filter = name;
  std::ranges::replace_if(filter, is_filter_sign, '?');
  return "--gtest_filter=" + filter;
}

Strings shard_for_case(const std::string& name, const Strings& runnable) {
  Strings matching;
  std::ranges::copy_if(runnable, std::back_inserter(matching), [&](const std::string& other) {
    return std::ranges::equal(name, other, [](char own, char others) { return own == others || is_filter_sign(own); });
  });
  if (matching.size() < 2) return {};
  return {concat("GTEST_TOTAL_SHARDS=", matching.size()),
          concat("GTEST_SHARD_INDEX=", std::ranges::find(matching, name) - matching.begin())};
}

}  // namespace fastlock::runner
