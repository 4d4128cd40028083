// The fastlock command: hands the command line to a subcommand, and turns the way it ends into an exit status.
#include <cstdio>
#include <iostream>

#include "base/suggestion.hpp"
#include "base/table.hpp"
#include "command/subcommand.hpp"

namespace fastlock::cli {
namespace {

// In the order of their names, and without the hidden ones.
std::vector<const Subcommand*> public_subcommands() {
  auto subcommands = Subcommand::all();
  std::erase_if(subcommands, [](const Subcommand* subcommand) { return subcommand->summary.empty(); });
  std::ranges::sort(subcommands, {}, &Subcommand::name);
  return subcommands;
}

void print_help(std::ostream& out) {
  out << "Usage: fastlock SUBCOMMAND [OPTIONS]\n       fastlock --version\n\nSubcommands, each with a --help:\n";
  for (const auto* subcommand : public_subcommands())
    out << "  " << padded(subcommand->name, 9) << subcommand->summary << '\n';
  out << "\nExamples:\n  fastlock test --target aarch64\n  fastlock explore -- ./program\n  fastlock help test\n"
         "\nExit status: 0 passed, 1 failed, 2 bad usage or a missing tool, 3 inconclusive.\n";
}

Strings public_names() {
  Strings names;
  for (const auto* subcommand : public_subcommands()) names.push_back(subcommand->name);
  return names;
}

Error unknown_subcommand(const std::string& word, const Strings& names) {
  return Error{
      concat("unknown subcommand '", word, "'.", did_you_mean(likely_names(word, names)), " See fastlock --help")};
}

ExitStatus run_subcommand(const std::string& program, const std::string& name, const Strings& arguments) {
  for (const auto* subcommand : Subcommand::all()) {
    if (subcommand->name != name) continue;
    CommandLine line(program, *subcommand, arguments);
    return subcommand->run(line);
  }
  Strings names = public_names();
  names.emplace_back("--version");
  throw unknown_subcommand(name, names);
}

ExitStatus help(CommandLine& line) {
  std::string name;
  line.option("SUBCOMMAND", "", "The one to describe; without it, all are listed", name);
  line.list_values("SUBCOMMAND", public_names);
  line.example("test", "Show the options of fastlock test");
  line.parse();
  if (name.empty()) {
    print_help(std::cout);
    return ExitStatus::passed;
  }
  if (!contains(public_names(), name)) throw unknown_subcommand(name, public_names());
  return run_subcommand(line.program(), name, {"--help"});
}

const Subcommand help_subcommand("help", "Show a subcommand's options, their values, and examples", help);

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
  const char* wrapper = std::getenv("FASTLOCK_COMMAND");  // Set by docker/run.
  return run_subcommand(wrapper ? wrapper : words[0], name, {words.begin() + 2, words.end()});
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
