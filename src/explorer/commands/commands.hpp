// What the explorer's subcommands share. They are built on the same frame as the fastlock command, which hands its
// command line on to this program.
#pragma once

#include "command/subcommand.hpp"
#include "explorer/core/outcome.hpp"

namespace fastlock::explorer {

using cli::CommandLine;

inline ExitStatus status_of(Verdict verdict) {
  if (verdict == Verdict::passed) return ExitStatus::passed;
  if (verdict == Verdict::unsupported) return ExitStatus::error;
  return verdict == Verdict::limit ? ExitStatus::inconclusive : ExitStatus::failed;
}

}  // namespace fastlock::explorer
