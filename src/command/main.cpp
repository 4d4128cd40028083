// The fastlock command: hands the command line to a subcommand, and turns the way it ends into an exit status.
#include <cstdio>
#include <iostream>

#include "base/table.hpp"
#include "command/subcommand.hpp"

namespace fastlock::cli {
namespace {

void print_help(std::ostream& out) {
  out << "Usage: fastlock SUBCOMMAND [OPTIONS]\n       fastlock --version\n\nSubcommands, each with a --help:\n";
  auto subcommands = Subcommand::all();
  std::ranges::sort(subcommands, {}, &Subcommand::name);
  for (const auto* subcommand : subcommands) {
    if (!subcommand->summary.empty()) out << "  " << padded(subcommand->name, 9) << subcommand->summary << '\n';
  }
  out << "\nExit status: 0 passed, 1 failed, 2 bad usage or a missing tool, 3 inconclusive.\n";
}

ExitStatus dispatch(const Strings& words) {
  if (words.size() < 2) {
    print_help(std::cerr);
    return ExitStatus::error;
  }
  const auto& name = words[1];
  if (name == "--help" || name == "-h") {
    print_help(std::cout);
    return ExitStatus::passed;
  }
  if (name == "--version") {
    std::cout << "fastlock " FASTLOCK_VERSION "\n";
    return ExitStatus::passed;
  }
  for (const auto* subcommand : Subcommand::all()) {
    if (subcommand->name != name) continue;
    const char* wrapper = std::getenv("FASTLOCK_COMMAND");  // Set by docker/run.
    CommandLine line(wrapper ? wrapper : words[0], *subcommand, {words.begin() + 2, words.end()});
    return subcommand->run(line);
  }
  throw Error("unknown subcommand '" + name + "'. See fastlock --help");
}

ExitStatus run_to_status(const Strings& words) {
  try {
    return dispatch(words);
  } catch (const CommandLine::HelpShown&) {
    return ExitStatus::passed;
  } catch (const Stopped& stopped) {
    die_of(stopped.signal);
  } catch (const std::exception& error) {
    std::cerr << "fastlock: " << printable_lines(error.what()) << '\n';
    return ExitStatus::error;
  }
}

// A result that nobody can read is no pass. Any other status still says what was found.
ExitStatus with_output_checked(ExitStatus status) {
  if (std::cout.flush() && std::ferror(stdout) == 0) return status;
  std::cerr << "fastlock: cannot write to standard output, so part of the output is lost\n";
  return status == ExitStatus::passed ? ExitStatus::error : status;
}

}  // namespace
}  // namespace fastlock::cli

int main(int argc, char** argv) {
  using namespace fastlock::cli;
  return static_cast<int>(with_output_checked(run_to_status({argv, argv + argc})));
}
