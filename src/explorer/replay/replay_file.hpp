// The file in which a schedule is saved. docs/explorer.md describes its format.
#pragma once

#include "explorer/core/outcome.hpp"
#include "explorer/program/program.hpp"

namespace fastlock::explorer {

// What the host answered about one path.
struct SavedFile {
  FileFacts facts{};
  std::string host_path{};  // These two are empty unless the program read it.
  std::string sha256{};
  std::optional<Strings> entries{};
  std::optional<std::string> contents{};  // In place of those two, if the host has no such file.

  bool operator==(const SavedFile&) const = default;
};
using SavedFiles = std::map<std::string, SavedFile>;

struct Replay {
  std::string path{};
  std::string sha256;
  std::string architecture;
  std::string cpu;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::vector<Address> contended;
  std::vector<Choice> choices;
  std::uint64_t ordered_schedules = 0;

  // What the schedule must come to.
  Verdict verdict = Verdict::passed;
  std::uint64_t steps = 0;

  unsigned revision = revisions.back().number;

  // A file of version 1 has none of the rest.
  std::string guest_path{};
  std::string directory = "/";
  std::string sysroot{};
  std::string from{};
  bool waits_for_mark = false;
  std::uint64_t step_limit = limits::steps;
  std::uint64_t memory_limit = limits::touched_memory;
  SavedFiles files{};
  std::uint64_t found_in = 0;
  bool shrinker_gave_up = false;
  bool checks_heap = false;
  std::uint64_t horizon = limits::horizon;

  std::optional<Harness> harness{};  // Only a file of version 3 has one, or a file's contents.

  bool operator==(const Replay&) const = default;
};

std::string format_replay(const Replay& replay);
Replay parse_replay(std::string_view text);  // Throws Error.

}  // namespace fastlock::explorer
