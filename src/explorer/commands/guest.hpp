// The launches that a command line describes.
#pragma once

#include "command/guest_arguments.hpp"
#include "explorer/commands/commands.hpp"
#include "explorer/program/program.hpp"

namespace fastlock::explorer {

struct GuestOptions : cli::GuestArguments {
  // Without a CPU model.
  Launch launch(const Program& program) const;
  std::vector<const CpuModel*> cpus(const Program& program) const;
  // What the user must know about how the program is run, as lines; or nothing.
  std::string note(const Program& program) const;

  // The words of `fastlock explore` from --env on.
  std::string as_words() const;
};

}  // namespace fastlock::explorer
