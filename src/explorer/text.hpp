// Reads files, and builds and splits text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace fastlock::explorer {

// Joins strings and integers.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&text]<typename Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

std::string hex(std::uint64_t value);
std::string count_of(std::uint64_t count, std::string_view one, std::string_view many = {});  // "1 step", "2 steps"
std::string shell_word(std::string_view word);
std::string printable(std::string_view text);  // With control characters escaped, so that it cannot drive a terminal.
std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::vector<std::string_view> words(std::string_view text);

// The lines of a text file, trimmed, without a byte-order mark.
std::vector<std::string_view> lines(std::string_view text);

// Decimal or 0x, with an optional minus sign, which wraps.
std::optional<std::uint64_t> parse_integer(std::string_view text);

// Throws Error, naming the path, unless it is a readable regular file of at most `limit` bytes.
std::string read_file(const std::string& path, std::size_t limit);

}  // namespace fastlock::explorer
