// Reads what a bundle's script wrote on a board.
#pragma once

#include "runner/results/results.hpp"

namespace fastlock::runner {

bool has_board_log(const fs::path& directory);

// Fills in the bundle's plan.json from board.log and logs/. Throws Error if one of them is cut off or damaged.
Results read_board_log(const fs::path& directory);

}  // namespace fastlock::runner
