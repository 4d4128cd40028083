// Builds, splits and escapes text.
#include "base/text.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <nlohmann/json.hpp>

namespace fastlock::inline base {
namespace {
constexpr std::string_view blanks = " \t\r\n\f\v";
}

std::string with_decimals(double value, int decimals) { return fmt::format("{:.{}f}", value, decimals); }

std::string with_digits(double value, int significant_digits) {
  return fmt::format("{:.{}g}", value, significant_digits);
}

std::string hex_digits(std::uint64_t value, int least_digits) { return fmt::format("{:0{}x}", value, least_digits); }

std::string count_of(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return concat("1 ", one);
  return many.empty() ? concat(count, " ", one, "s") : concat(count, " ", many);
}

std::string join(const Strings& items, std::string_view separator) {
  return fmt::to_string(fmt::join(items, separator));
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string shell_word(std::string_view word) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) return std::string(word);
  return concat("'", replace_all(std::string(word), "'", "'\\''"), "'");
}

std::string shell_words(const Strings& words) {
  Strings quoted;
  for (const auto& word : words) quoted.push_back(shell_word(word));
  return join(quoted, " ");
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    shown += std::iscntrl(byte) && c != '\t' ? "\\x" + hex_digits(byte, 2) : std::string(1, c);
    // Terminals also obey U+0080 to U+009F.
    if (byte >= 0x80 && byte < 0xa0 && shown.size() > 1 && shown[shown.size() - 2] == '\xc2')
      shown.replace(shown.size() - 2, 2, "\\u" + hex_digits(byte, 4));
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  Strings lines = split_lines(text);
  for (auto& line : lines) line = printable(line);
  return join(lines, "\n") + (text.ends_with('\n') ? "\n" : "");
}

std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.size(), text.find(separator, start));
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::vector<std::string_view> words(std::string_view text) {
  std::vector<std::string_view> parts;
  for (text = trim(text); !text.empty(); text = trim(text.substr(parts.back().size()))) {
    parts.push_back(text.substr(0, text.find_first_of(blanks)));
  }
  return parts;
}

Strings split_lines(std::string_view text) {
  std::vector<std::string_view> parts = split(text, '\n');
  if (parts.back().empty()) parts.pop_back();
  Strings lines;
  for (const std::string_view part : parts)
    lines.emplace_back(part.substr(0, part.size() - (part.ends_with('\r') ? 1 : 0)));
  return lines;
}

std::vector<std::string_view> trimmed_lines(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  std::vector<std::string_view> parts = split(text, '\n');
  for (std::string_view& part : parts) part = trim(part);
  return parts;
}

std::optional<std::uint64_t> parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, hexadecimal ? 16 : 10);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return negative ? -value : value;
}

}  // namespace fastlock::inline base
