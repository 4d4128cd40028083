// fastlock list-program: the private step of fastlock_add_tests() that writes a program's CTest file for one target.
#include <map>

#include "command/subcommand.hpp"
#include "runner/matrix/program_tests.hpp"

namespace fastlock::cli {
namespace {

// Each word is KEY=VALUE, and a key that comes again makes a list. They bypass CLI11, which would split "[a,b]" in two.
ExitStatus list_program(CommandLine& line) {
  std::map<std::string, Strings> lists;
  for (const auto& word : line.arguments()) {
    const auto equals = word.find('=');
    lists[word.substr(0, equals)].push_back(word.substr(equals + 1));
  }
  const auto one = [&](const std::string& key) {
    if (lists[key].size() != 1) throw Error("list-program is for the own use of fastlock_add_tests");
    return lists[key][0];
  };
  const auto output = one("output");
  write_file(output, runner::ctest_file_of({.target = one("target"),
                                            .mode = one("mode"),
                                            .suites = lists["suite"],
                                            .launcher = lists["launcher"],
                                            .emulated = one("emulated") == "1",
                                            .command = {lists["command"], lists["variable"], one("directory")},
                                            .is_whole = one("whole") == "1",
                                            .explorer = lists["explorer"],
                                            .not_explored = lists["not-explored"],
                                            .schedules = parse_integer(one("schedules")).value_or(1),
                                            .time_limit = Seconds(std::atof(one("seconds").c_str())),
                                            .verdict_script = one("verdict")}));
  return ExitStatus::passed;
}

const Subcommand list_program_subcommand("list-program", "", list_program);

}  // namespace
}  // namespace fastlock::cli
