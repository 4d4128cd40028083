// Tells a person why a schedule failed: its timeline, and the cause in a sentence.
#pragma once

#include "explorer/core/event_log.hpp"
#include "explorer/core/outcome.hpp"
#include "explorer/program/program.hpp"
#include "explorer/report/cause.hpp"
#include "explorer/report/timeline.hpp"

namespace fastlock::explorer {

struct Account {
  std::string ending;   // One line: what ended the schedule, in which thread, and where.
  std::string cause{};  // Lines that start with "Cause:", and say whether weak memory is to blame.
  Strings blamed{};     // The places that the cause blames, as file:line. Failures with the same ones share a cause.
  std::vector<Row> rows{};
  std::string details{};       // Stacks, the program's output, and what the aliases mean.
  std::string trace{};         // All but the ending, for a terminal.
  std::string ending_place{};  // As file:line; for a hang, each place where a thread is stuck. An exit has none.
};
Account account_of(std::span<const Module> modules, const EventLog& log, const Outcome& outcome,
                   const Diagnosis& diagnosis, bool in_full = false);

// Whether a line of the program's output looks like the message of a failed check.
bool tells_of_failure(std::string_view line);

// Lines that name the files and sockets that the program was refused; or nothing.
std::string format_refusals(const Reports& reports);

}  // namespace fastlock::explorer
