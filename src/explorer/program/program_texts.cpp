// Reads the texts that say what to run: a script's first line, and a GoogleTest program's list of its tests.
#include "explorer/program/program_texts.hpp"

#include "base/files.hpp"

namespace fastlock::explorer {

Strings script_interpreter(std::string_view start_of_file) {
  const std::vector<std::string_view> lines = trimmed_lines(start_of_file);
  if (lines.empty() || !lines.front().starts_with("#!")) return {};
  const std::vector<std::string_view> parts = words(lines.front().substr(2));
  Strings command(parts.begin(), parts.end());
  if (command.size() > 1 && fs::path(command[0]).filename() == "env")
    command.erase(command.begin(), command.begin() + (command[1] == "-S" ? 2 : 1));
  return command;
}

// A suite's line ends with a dot, and its tests follow, indented. Either may have a comment with a parameter.
Strings tests_in_listing(std::string_view listing) {
  Strings tests;
  std::string suite;
  for (const std::string& line : split_lines(listing)) {
    const std::string_view entry = trim(std::string_view(line).substr(0, line.find("  #")));
    const std::vector<std::string_view> parts = words(entry);
    // The program may have left a line of its own unfinished before the first suite.
    if (!line.starts_with("  ")) suite = entry.ends_with('.') ? parts.back() : "";
    if (line.starts_with("  ") && parts.size() == 1 && !suite.empty()) tests.push_back(concat(suite, entry));
  }
  return tests;
}

}  // namespace fastlock::explorer
