// Splits each line of a source file into its code and its comments, which are // or /* */.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fastlock::explorer {

struct SourceLine {
  std::string code;     // Trimmed.
  std::string comment;  // Without its marks.
  bool has_comment = false;

  bool is_all_comment() const { return has_comment && code.empty(); }
};

std::vector<SourceLine> source_lines(std::string_view text);

}  // namespace fastlock::explorer
