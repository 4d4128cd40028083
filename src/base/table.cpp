// Lays text out in columns.
#include "base/table.hpp"

#include <fmt/format.h>

namespace fastlock::inline base {

std::string padded(std::string_view text, std::size_t width) { return fmt::format("{:<{}}", text, width); }

std::string in_columns(const std::vector<Strings>& rows, std::size_t left_aligned) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Strings& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (Strings row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (column >= left_aligned) {
        row[column] = fmt::format("{:>{}}", row[column], widths[column]);
      } else if (column + 1 < row.size()) {
        row[column] = padded(row[column], widths[column]);
      }
    }
    text += join(row, "  ") + "\n";
  }
  return text;
}

}  // namespace fastlock::inline base
