// Builds XML and HTML in which text stays text.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace fastlock::runner {

using Attributes = std::initializer_list<std::pair<std::string_view, std::string>>;

// Replaces whatever XML cannot hold with U+FFFD.
std::string escaped(const std::string& text);

// Escapes the attributes' values. The content is markup already.
std::string element(std::string_view tag, Attributes attributes, std::string_view content);

inline std::string text_element(std::string_view tag, const std::string& text) {
  return element(tag, {}, escaped(text));
}

}  // namespace fastlock::runner
