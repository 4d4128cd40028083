// What a subcommand's file needs: a way to list itself, and its command line.
//
//   ExitStatus greet(CommandLine& line) {
//     std::string name;
//     line.option("--name", "NAME", "Whom to greet", name);
//     line.example("--name Ada", "Greet Ada");
//     line.parse();
//     ...
//   }
//   const Subcommand greet_subcommand("greet", "Say hello", greet);
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace fastlock::cli {

class CommandLine;

// Constructing one adds it to the command. An empty summary hides it from the help.
struct Subcommand {
  Subcommand(std::string a_name, std::string a_summary, ExitStatus (*a_run)(CommandLine&));
  static std::vector<const Subcommand*>& all();

  std::string name;
  std::string summary;
  ExitStatus (*run)(CommandLine&);
};

// A narrow face of CLI11, whose header is slow to compile. A name without dashes is positional.
class CommandLine {
 public:
  struct HelpShown {};

  CommandLine(std::string program, const Subcommand& subcommand, Strings arguments);
  ~CommandLine();

  void flag(const std::string& name, const std::string& help, bool& value);
  void option(const std::string& name, const std::string& placeholder, const std::string& help, std::string& value);
  void option(const std::string& name, const std::string& placeholder, const std::string& help, Strings& values);
  void option(const std::string& name, const std::string& placeholder, const std::string& help, double& value,
              double least, double most);
  void option(const std::string& name, const std::string& placeholder, const std::string& help, std::int64_t& value,
              std::int64_t least, std::int64_t most);
  void require(const std::string& name);
  // The help lists these as the values of a declared option. Only the help asks for them, and it does without them if
  // that throws Error.
  void list_values(const std::string& name, std::function<Strings()> values);
  // The help ends with these. `arguments` follow the subcommand's name, as a shell reads them.
  void example(const std::string& arguments, const std::string& purpose);
  // Keeps what follows -- from parse(), and returns it.
  Strings take_words_after_dashes();
  // Stores the values. Throws Error, or HelpShown after --help.
  void parse();

  // How the user calls fastlock.
  const std::string& program() const { return program_; }
  // The whole command, for a report.
  std::string text() const;
  // Everything after the subcommand's name, for one that hands its work to another program.
  const Strings& arguments() const { return arguments_; }

 private:
  std::string help();
  void refuse_unknown_option() const;

  std::string program_;
  Strings arguments_;
  std::unique_ptr<CLI::App> app_;
  std::map<std::string, std::function<Strings()>> values_;
  std::string examples_;
};

}  // namespace fastlock::cli
