// Reads what a bundle's script wrote on a board.
#pragma once

#include "runner/results/results.hpp"

namespace fastlock::runner {

bool has_board_log(const fs::path& directory);

// Fills in the bundle's plan.json from board.log and logs/. A torn last line or a lost log costs only its own test.
// Throws Error for any other damage.
Results read_board_log(const fs::path& directory);

}  // namespace fastlock::runner
