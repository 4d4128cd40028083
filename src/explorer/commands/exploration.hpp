// One search of a program, on each of its CPU models, and the report of what it found.
#pragma once

#include "command/exhaustive_arguments.hpp"
#include "explorer/commands/guest.hpp"
#include "explorer/replay/replay_file.hpp"
#include "explorer/report/trace.hpp"

namespace fastlock::explorer {

struct SearchRequest {
  std::string command;  // How the user calls fastlock.
  std::int64_t schedules = 0;
  double seconds = 0;
  std::int64_t patience = 1;
  bool keep_going = false;
  cli::ExhaustiveArguments exhaustive{};
  std::string known{};  // Part of the ending or the output of a failure that needs no explanation.
};

struct SearchReport {
  ExitStatus status = ExitStatus::passed;
  bool had_threads = false;
  std::string headline{};  // The line of the text that gives the verdict. With ExitStatus::error, the message.
  std::string text{};
  std::string repeat{};  // A command.
  std::optional<Replay> replay{};
  std::shared_ptr<HostFiles> files{};  // What the search has read.
  std::optional<Account> account{};    // Of the replay.
  bool unfinished = false;             // A signal stopped it before it had found anything.
};

// `more` follows the program's own arguments. Throws Error if the program cannot be started.
SearchReport explore_guest(const SearchRequest& request, const Guest& guest, const Strings& more = {});

}  // namespace fastlock::explorer
