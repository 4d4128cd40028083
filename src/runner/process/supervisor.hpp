// Stands between CTest and one test: enforces the time limit, keeps the output, and leaves no process behind.
#pragma once

#include <optional>
#include <string>

#include "base/files.hpp"
#include "runner/process/hang.hpp"
#include "runner/process/process.hpp"

namespace fastlock::runner {

struct Supervision {
  Strings arguments;
  Seconds time_limit{};
  fs::path record;  // Where the Record goes.
  HangRequest evidence;
  ForkRequest fork{};  // Its arguments are the last of those above.
};

// How a supervised test ended.
struct Record {
  enum class Ending { exited, hung, flooded, not_started };

  Ending ending = Ending::exited;
  Exit exit;
  double seconds = 0;
  std::string output;
};

constexpr int output_limit_mib = 16;  // A test that prints more has flooded.

// The first 16 KiB and the last 48 KiB, which is what a report keeps.
std::string without_middle(const std::string& output);

// The command that calls supervise() in a new process, and the reverse, given the words after the subcommand's name.
Strings supervisor_command(const Supervision& supervision);
Supervision read_supervision(const Strings& words);

// Runs the test, copies its output to stdout, and writes the record. Returns the exit that CTest should see.
Exit supervise(const Supervision& supervision);

// Reads a record and removes its file. Empty if the supervisor wrote none.
std::optional<Record> take_record(const fs::path& file);

}  // namespace fastlock::runner
