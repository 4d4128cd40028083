// Lays the events that matter out as a table, with a lane for each thread.
#pragma once

#include <set>
#include <span>

#include "explorer/core/outcome.hpp"
#include "explorer/report/names.hpp"

namespace fastlock::explorer {

struct Row {
  ThreadId thread = 0;
  std::string text;   // What happened.
  std::string where;  // In which function and on which line.
  SourcePlace source;
  bool shown = false;                   // The failure depends on it. The others are for a full timeline.
  bool cited = false;                   // The cause names it.
  std::optional<std::size_t> missed{};  // The row of the store that it missed.
};

struct Story {
  std::span<const Event* const> events;       // The last is the ending.
  std::span<const Event* const> last_states;  // Of the threads, at the end.
  std::set<std::size_t> cited;                // The indices of the events that the cause names.
};

// A row for each event.
std::vector<Row> timeline_rows(const Story& story, const Names& names, Verdict verdict);
std::string format_timeline(std::span<const Row> rows, bool in_full = false);

}  // namespace fastlock::explorer
