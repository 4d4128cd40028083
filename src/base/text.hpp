// Builds, splits and escapes text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace fastlock::inline base {

using Strings = std::vector<std::string>;

inline bool contains(const Strings& items, std::string_view item) {
  return std::ranges::find(items, item) != items.end();
}
inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::string with_decimals(double value, int decimals);
std::string with_digits(double value, int significant_digits);
std::string hex_digits(std::uint64_t value, int least_digits = 1);
inline std::string hex(std::uint64_t value) { return "0x" + hex_digits(value); }
std::string count_of(std::uint64_t count, std::string_view one, std::string_view many = {});  // "1 step", "2 steps"

// Strings, characters and numbers, one after another.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<typename Part>(const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
      text += with_digits(part, 6);
    } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

std::string join(const Strings& items, std::string_view separator = ", ");
std::string replace_all(std::string text, std::string_view from, std::string_view to);
std::string lower_case(std::string_view text);

// What a POSIX shell reads as exactly this word, or these words.
std::string shell_word(std::string_view word);
std::string shell_words(const Strings& words);
// With control characters escaped, so that it cannot drive a terminal.
std::string printable(std::string_view text);
std::string printable_lines(std::string_view text);  // The same, but line ends stay.
// With U+FFFD in place of whatever is not UTF-8.
std::string valid_utf8(const std::string& text);

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::vector<std::string_view> words(std::string_view text);
// The lines of a program's output, without their line ends.
Strings split_lines(std::string_view text);
// The lines of a file that a person may have saved: without blanks at their ends, and without a byte-order mark.
std::vector<std::string_view> trimmed_lines(std::string_view text);
inline std::string first_line(const std::string& text) { return text.substr(0, text.find_first_of("\r\n")); }

// Decimal or 0x, with an optional minus sign, which wraps.
std::optional<std::uint64_t> parse_integer(std::string_view text);

}  // namespace fastlock::inline base
