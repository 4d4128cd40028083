// Splits each line of a source file into its code and its comments.
#include "explorer/audit/source_lines.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

// The length of the string that starts the text, or of a character literal that could pass for one's start, or 1.
std::size_t token_length(std::string_view text) {
  if (text.starts_with(R"('"')")) return 3;
  if (text.starts_with(R"('\"')")) return 4;
  if (!text.starts_with('"')) return 1;
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
  return std::min(end + 1, text.size());
}

// `in_block` says whether a block comment is open, before the line and after it.
SourceLine split_line(std::string_view rest, bool& in_block) {
  SourceLine line{.code = {}, .comment = {}, .has_comment = in_block};
  if (in_block && rest.starts_with('*') && !rest.starts_with("*/")) rest.remove_prefix(1);
  while (!rest.empty()) {
    if (in_block) {
      const std::size_t end = rest.find("*/");
      line.comment += concat(rest.substr(0, end), " ");
      in_block = end == std::string_view::npos;
      rest.remove_prefix(in_block ? rest.size() : end + 2);
    } else if (rest.starts_with("/*")) {
      line.has_comment = in_block = true;
      rest.remove_prefix(2);
    } else if (rest.starts_with("//")) {
      line.has_comment = true;
      line.comment += rest.substr(2);
      break;
    } else {
      const std::size_t length = token_length(rest);
      line.code += rest.substr(0, length);
      rest.remove_prefix(length);
    }
  }
  return {std::string(trim(line.code)), std::string(trim(line.comment)), line.has_comment};
}

}  // namespace

std::vector<SourceLine> source_lines(std::string_view text) {
  std::vector<SourceLine> all;
  bool in_block = false;
  for (const std::string_view line : trimmed_lines(text)) all.push_back(split_line(line, in_block));
  return all;
}

}  // namespace fastlock::explorer
