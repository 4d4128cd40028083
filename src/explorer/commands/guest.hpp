// The options that name a program to search, and the launches that they describe.
#pragma once

#include "explorer/commands/commands.hpp"
#include "explorer/program/program.hpp"

namespace fastlock::explorer {

struct GuestOptions {
  // Adds them to those that the caller has declared, and parses the command line. `arguments` may stay empty.
  void parse(CommandLine& line);

  // Without a CPU model.
  Launch launch(const Program& program) const;
  std::vector<const CpuModel*> cpus(const Program& program) const;
  // What the user must know about how the program is run, as lines; or nothing.
  std::string note(const Program& program) const;

  // The words of `fastlock explore` from --env on.
  std::string as_words() const;

  std::int64_t seed = 1;
  std::int64_t jobs = 1;
  std::string cpu{};
  Strings environment{};
  Strings arguments{};
};

}  // namespace fastlock::explorer
