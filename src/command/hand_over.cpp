// Replaces this process with one of the programs that are installed beside it.
#include "command/hand_over.hpp"

#include <unistd.h>

#include <iostream>

#include "base/files.hpp"

namespace fastlock::cli {

void replace_process(const std::string& path, Strings command) {
  std::vector<char*> argv;
  for (auto& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  std::cout.flush();
  execv(path.c_str(), argv.data());
}

ExitStatus hand_over(const CommandLine& line, const std::string& program, const std::string& subcommand,
                     const Strings& arguments) {
  const auto path = this_program().replace_filename(program);
  Strings command{line.program(), subcommand};
  command.insert(command.end(), arguments.begin(), arguments.end());
  replace_process(path, command);
  throw Error(concat("cannot run ", path.string(), ": ", std::generic_category().message(errno),
                     ". Build the CMake target ", program == explorer_program ? explorer_program : "fastlock_cli"));
}

}  // namespace fastlock::cli
