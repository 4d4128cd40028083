// Tells a person why a schedule failed: its timeline, and the cause in a sentence.
#pragma once

#include "explorer/core/event_log.hpp"
#include "explorer/core/outcome.hpp"
#include "explorer/program/program.hpp"

namespace fastlock::explorer {

// `ordered_schedules` is how many schedules without reordering were tried and did not show the failure.
std::string format_trace(const Program& program, const EventLog& log, const Outcome& outcome,
                         std::uint64_t ordered_schedules);

// One line: what ended the schedule, in which thread, and where.
std::string format_ending(const Program& program, const EventLog& log, const Outcome& outcome);

}  // namespace fastlock::explorer
