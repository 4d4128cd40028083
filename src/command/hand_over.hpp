// Replaces this process with one of the programs that are installed beside it.
#pragma once

#include "command/subcommand.hpp"

namespace fastlock::cli {

constexpr const char* explorer_program = "fastlock-explorer";

// The program is told how the user called fastlock, for the commands that it prints.
[[noreturn]] ExitStatus hand_over(const CommandLine& line, const std::string& program, const std::string& subcommand,
                                  const Strings& arguments);

}  // namespace fastlock::cli
