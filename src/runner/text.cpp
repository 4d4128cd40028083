// Small operations on strings.
#include "runner/text.hpp"

#include <array>
#include <cstdio>

namespace fastlock::runner {

std::string join(const Strings& items, std::string_view separator) {
  std::string text;
  for (const auto& item : items) {
    if (&item != &items.front()) text += separator;
    text += item;
  }
  return text;
}

Strings split_lines(std::string_view text) {
  Strings lines;
  while (!text.empty()) {
    const auto end = std::min(text.find('\n'), text.size());
    auto& line = lines.emplace_back(text.substr(0, end));
    if (line.ends_with('\r')) line.pop_back();
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string with_decimals(double value, int decimals) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.*f", decimals, value);
  return digits.data();
}

std::string shell_words(const Strings& words) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
  Strings quoted;
  for (const auto& word : words) {
    const bool is_plain = !word.empty() && word.find_first_not_of(plain) == std::string::npos;
    quoted.push_back(is_plain ? word : "'" + replace_all(word, "'", "'\\''") + "'");
  }
  return join(quoted, " ");
}

}  // namespace fastlock::runner
