// fastlock explore, replay, audit and litmus: hands over to fastlock-explorer, which is a program of its own because it
// links Unicorn (GPLv2).
#include "command/explorer_summaries.hpp"

#include <unistd.h>

#include "base/files.hpp"
#include "command/subcommand.hpp"

namespace fastlock::cli {
namespace {

[[noreturn]] ExitStatus hand_over(const CommandLine& line, const std::string& subcommand) {
  const auto explorer = this_program().replace_filename("fastlock-explorer");
  Strings words{line.program(), subcommand};
  words.insert(words.end(), line.arguments().begin(), line.arguments().end());
  std::vector<char*> argv;
  for (auto& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  execv(explorer.c_str(), argv.data());
  throw Error("cannot run " + explorer.string() + ": " + std::generic_category().message(errno) +
              ". Build the CMake target fastlock-explorer");
}

const Subcommand explore_subcommand("explore", explore_summary,
                                    [](CommandLine& line) { return hand_over(line, "explore"); });
const Subcommand replay_subcommand("replay", replay_summary,
                                   [](CommandLine& line) { return hand_over(line, "replay"); });
const Subcommand audit_subcommand("audit", audit_summary, [](CommandLine& line) { return hand_over(line, "audit"); });
const Subcommand litmus_subcommand("litmus", litmus_summary,
                                   [](CommandLine& line) { return hand_over(line, "litmus"); });

}  // namespace
}  // namespace fastlock::cli
