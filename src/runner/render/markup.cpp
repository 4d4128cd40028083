// Builds XML and HTML in which text stays text.
#include "runner/render/markup.hpp"

#include "base/text.hpp"

namespace fastlock::runner {

std::string escaped(const std::string& text) {
  constexpr std::string_view replacement = "\uFFFD";
  std::string markup;
  bool is_ascii = true;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    is_ascii = is_ascii && code < 0x80;
    if (letter == '&' || letter == '<' || letter == '>' || letter == '"') {
      markup += concat("&#", int{code}, ';');
    } else if (code < ' ' && letter != '\n' && letter != '\t' && letter != '\r') {
      markup += replacement;
    } else {
      markup += letter;
    }
  }
  if (is_ascii) return markup;
  return replace_all(replace_all(valid_utf8(markup), "\xEF\xBF\xBE", replacement), "\xEF\xBF\xBF", replacement);
}

std::string element(std::string_view tag, Attributes attributes, std::string_view content) {
  std::string markup = "<";
  markup += tag;
  for (const auto& [name, value] : attributes) markup += concat(' ', name, "=\"", escaped(value), '"');
  return markup.append(">").append(content).append("</").append(tag).append(">");
}

}  // namespace fastlock::runner
