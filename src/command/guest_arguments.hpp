// The arguments that name a program for the explorer to search.
#pragma once

#include "command/subcommand.hpp"

namespace fastlock::cli {

struct GuestArguments {
  // Adds them to those that the caller has declared, and parses the command line. `arguments` may stay empty.
  void parse(CommandLine& line);

  std::int64_t seed = 1;
  std::int64_t jobs = 1;
  std::string cpu{};
  Strings environment{};
  Strings arguments{};
};

}  // namespace fastlock::cli
