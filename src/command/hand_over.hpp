// Replaces this process with one of the programs that are installed beside it.
#pragma once

#include "command/subcommand.hpp"

namespace fastlock::cli {

constexpr const char* explorer_program = "fastlock-explorer";

// Returns only if it fails, and then errno says why.
void replace_process(const std::string& path, Strings command);

// The program is told how the user called fastlock, for the commands that it prints.
[[noreturn]] ExitStatus hand_over(const CommandLine& line, const std::string& program, const std::string& subcommand,
                                  const Strings& arguments);

}  // namespace fastlock::cli
