// Lays text out in columns.
#pragma once

#include <limits>

#include "base/text.hpp"

namespace fastlock::inline base {

// With blanks after it, up to the width.
std::string padded(std::string_view text, std::size_t width);

// One line for each row, with two blanks between columns. Columns after the first `left_aligned` are aligned right.
std::string in_columns(const std::vector<Strings>& rows,
                       std::size_t left_aligned = std::numeric_limits<std::size_t>::max());

}  // namespace fastlock::inline base
