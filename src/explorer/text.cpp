// Reads files, and builds and splits text.
#include "explorer/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>

#include "explorer/basics.hpp"

namespace fastlock::explorer {
namespace {
constexpr std::string_view blanks = " \t\r\n\f\v";
}

std::string hex(std::uint64_t value) {
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

std::string count_of(std::uint64_t count, std::string_view one, std::string_view many) {
  if (count == 1) return concat("1 ", one);
  return many.empty() ? concat(count, " ", one, "s") : concat(count, " ", many);
}

std::string shell_word(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("_-+=./:,@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::iscntrl(byte) && c != '\t') {
      shown += concat(byte < 16 ? "\\x0" : "\\x", hex(byte).substr(2));
    } else {
      shown += c;
    }
  }
  return shown;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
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

std::vector<std::string_view> lines(std::string_view text) {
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

std::string read_file(const std::string& path, std::size_t limit) {
  const auto cannot_read = [&](const std::string& why) {
    return Error(concat("cannot read ", shell_word(path), ": ", why));
  };
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error == std::errc::not_supported) throw cannot_read("it is not a regular file");
  if (error) throw cannot_read(error.message());
  if (size > limit) throw cannot_read(concat("it is larger than the limit of ", limit / limits::mebibyte, " MiB"));
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
    throw cannot_read(std::generic_category().message(errno));
  }
  return bytes;
}

}  // namespace fastlock::explorer
