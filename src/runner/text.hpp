// Small operations on strings.
#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace fastlock::runner {

using Strings = std::vector<std::string>;

inline bool contains(const Strings& items, std::string_view item) {
  return std::ranges::find(items, item) != items.end();
}
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

// The parts, one after another, as a stream prints them.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return std::move(text).str();
}

std::string join(const Strings& items, std::string_view separator = ", ");
// The lines of the text, without their line ends.
Strings split_lines(std::string_view text);
inline std::string first_line(const std::string& text) { return text.substr(0, text.find_first_of("\r\n")); }
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string with_decimals(double value, int decimals);
// A command line that a POSIX shell splits into exactly these words.
std::string shell_words(const Strings& words);

}  // namespace fastlock::runner
