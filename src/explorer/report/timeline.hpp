// Lays the events that matter out as a table, with a lane for each thread.
#pragma once

#include <set>
#include <span>

#include "explorer/core/outcome.hpp"
#include "explorer/report/names.hpp"

namespace fastlock::explorer {

// `cited` holds the indices of the events that must appear.
std::string format_timeline(std::span<const Event* const> events, const std::set<std::size_t>& cited,
                            const Names& names, Verdict verdict);

}  // namespace fastlock::explorer
