// Failures as the workflow commands with which GitHub Actions puts a note on a line of the source.
#include "runner/render/github_annotations.hpp"

#include <set>

#include "runner/render/phrases.hpp"

namespace fastlock::runner {
namespace {

// GitHub drops a step's further errors without a word.
constexpr std::size_t most_annotations = 10;

std::string command_data(const std::string& text) {
  return replace_all(replace_all(replace_all(text, "%", "%25"), "\r", "%0D"), "\n", "%0A");
}

std::string command_property(const std::string& text) {
  return replace_all(replace_all(command_data(text), ":", "%3A"), ",", "%2C");
}

// `place` is empty, or properties that end in a comma.
std::string error_command(const std::string& place, const std::string& title, const std::string& message) {
  return concat("::error ", place, "title=", command_property("fastlock: " + title),
                "::", command_data(printable_lines(message)), "\n");
}

// The properties that name each "file:line" that lies in the checkout.
std::set<std::string> places_in_checkout(const Strings& places, const fs::path& checkout) {
  std::set<std::string> found;
  for (const auto& place : places) {
    const auto colon = place.rfind(':');
    if (colon == std::string::npos) continue;
    const auto line = parse_integer(place.substr(colon + 1)).value_or(0);
    std::error_code missing;
    const auto file = fs::canonical(checkout / place.substr(0, colon), missing).lexically_relative(checkout);
    if (line == 0 || missing || *file.begin() == "..") continue;
    found.insert(concat("file=", command_property(file.string()), ",line=", line, ","));
  }
  return found;
}

// Splits "a.c:1, b.c:2". A file's name may hold a comma too.
Strings places_of_ending(const std::string& text) {
  Strings places{""};
  for (const auto piece : split(text, ',')) {
    auto& place = places.back();
    place += place.empty() ? std::string(trim(piece)) : concat(',', piece);
    if (contains(piece, ":") && parse_integer(piece.substr(piece.rfind(':') + 1))) places.emplace_back();
  }
  return places;
}

std::string annotation_message(const FailureGroup& group) {
  const auto& test = *group.first;
  Strings lines{headline(test)};
  if (test.explanation && !test.explanation->cause.empty()) lines.emplace_back(trim(test.explanation->cause));
  if (!group.others.empty()) lines.push_back(others_heading(group) + ".");
  lines.push_back("repeat: " + test.repeat);
  return join(lines, "\n");
}

}  // namespace

std::string github_annotations(const Results& results, const fs::path& checkout) {
  const auto root = fs::canonical(checkout);
  Strings causes;
  Strings endings;
  Strings unplaced;
  for (const auto& group : failure_groups(results)) {
    const auto message = annotation_message(group);
    const auto explanation = group.first->explanation.value_or(Explanation{});
    if (const auto blamed = places_in_checkout(explanation.blamed, root); !blamed.empty()) {
      for (const auto& place : blamed) causes.push_back(error_command(place, "a failure's cause is here", message));
    } else if (const auto ends = places_in_checkout(places_of_ending(explanation.ending_place), root); !ends.empty()) {
      for (const auto& place : ends) endings.push_back(error_command(place, "a failed test ended here", message));
    } else {
      unplaced.push_back(error_command("", "a test did not pass", message));
    }
  }

  Strings commands = causes;
  for (const auto* rest : {&endings, &unplaced}) commands.insert(commands.end(), rest->begin(), rest->end());
  if (const auto count = commands.size(); count > most_annotations) {
    commands.resize(most_annotations);
    commands.back() = error_command(
        "", "more failures",
        concat("There is no room for ", count - most_annotations + 1, " more notes. report.html has every failure."));
  }
  return join(commands, "");
}

}  // namespace fastlock::runner
