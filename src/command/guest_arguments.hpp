// The arguments that name a program for the explorer to search.
#pragma once

#include "command/subcommand.hpp"

namespace fastlock::cli {

struct GuestArguments {
  // Adds them to those that the caller has declared, and parses the command line. `arguments` may stay empty.
  void parse(CommandLine& line);
  // Or only those that also serve a command which finds its program itself. After parsing, check() them.
  void declare_for_any_program(CommandLine& line);
  void check();

  Strings words_of_surroundings() const;  // The options for its files and limits, as they were given.

  std::int64_t seed = 1;
  std::int64_t jobs = 1;
  std::string cpu{};
  Strings environment{};
  Strings arguments{};
  std::string sysroot{};
  Strings shares{};
  std::string from{};
  std::int64_t most_instructions = 0;  // Both are 0 for the explorer's own limit.
  std::int64_t most_mebibytes = 0;
  std::int64_t horizon = -1;  // In milliseconds, unless it is the explorer's own.
  bool allows_use_after_free = false;

  bool operator==(const GuestArguments&) const = default;
};

}  // namespace fastlock::cli
