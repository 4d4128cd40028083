// The arguments that name a program for the explorer to search.
#include "command/guest_arguments.hpp"

#include "base/cores.hpp"
#include "base/files.hpp"

namespace fastlock::cli {
namespace {

// The last value of a name counts.
Strings checked_environment(const Strings& variables) {
  Strings environment;
  for (const std::string& variable : variables) {
    const std::size_t equals = variable.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw Error(concat("--env needs NAME=VALUE, not ", shell_word(variable)));
    std::erase_if(environment,
                  [&](const std::string& earlier) { return earlier.starts_with(variable.substr(0, equals + 1)); });
    environment.push_back(variable);
  }
  return environment;
}

void require_directory(const std::string& option, const std::string& path) {
  std::error_code missing;
  if (!fs::is_directory(path, missing))
    throw Error(concat(option, " needs a directory, not ", shell_word(printable(path))));
}

}  // namespace

void GuestArguments::declare_for_any_program(CommandLine& line) {
  jobs = usable_cores();
  line.option("--seed", "N", "Each seed gives other schedules (1)", seed, 0, INT64_MAX);
  line.option("--jobs", "N", "Schedules to run at once (one for each core)", jobs, 1, 1024);
  line.option("--env", "NAME=VALUE", "Add to the program's environment, which starts empty", environment);
  line.option("--sysroot", "DIR", "The program's root directory (/, or the cross compiler's for another CPU)", sysroot);
  line.option("--share", "DIR", "Let the program read this directory too", shares);
  line.option("--max-instructions", "N", "The limit for each schedule (50000000)", most_instructions, 1000,
              1'000'000'000);
  line.option("--max-memory", "MIB", "The limit on the memory that the program touches (256)", most_mebibytes, 1,
              32 << 10);
  line.option("--horizon", "MS", "A deadline this near may pass while other threads can run (10)", horizon, 0,
              86'400'000);
}

void GuestArguments::parse(CommandLine& line) {
  const Strings guest = line.take_words_after_dashes();
  declare_for_any_program(line);
  line.option("--cpu", "C", "On aarch64, llsc or lse (both)", cpu);
  line.option("--from", "SYMBOL", "Begin the schedules at the first call of this function", from);
  line.flag("--allow-use-after-free", "Do not check for uses of freed memory", allows_use_after_free);
  line.option("PROGRAM", "", "After --, a Linux program and its arguments", arguments);
  line.parse();
  if (!guest.empty() && !arguments.empty()) throw Error(concat("unexpected ", shell_word(arguments[0]), " before --"));
  if (!guest.empty()) arguments = guest;
  check();
}

void GuestArguments::check() {
  environment = checked_environment(environment);
  if (!sysroot.empty()) require_directory("--sysroot", sysroot);
  for (const std::string& share : shares) require_directory("--share", share);
}

Strings GuestArguments::words_of_surroundings() const {
  Strings all;
  if (!sysroot.empty()) all.insert(all.end(), {"--sysroot", sysroot});
  for (const std::string& folder : shares) all.insert(all.end(), {"--share", folder});
  if (!from.empty()) all.insert(all.end(), {"--from", from});
  if (most_instructions != 0) all.insert(all.end(), {"--max-instructions", concat(most_instructions)});
  if (most_mebibytes != 0) all.insert(all.end(), {"--max-memory", concat(most_mebibytes)});
  if (horizon >= 0) all.insert(all.end(), {"--horizon", concat(horizon)});
  if (allows_use_after_free) all.emplace_back("--allow-use-after-free");
  for (const std::string& variable : environment) all.insert(all.end(), {"--env", variable});
  return all;
}

}  // namespace fastlock::cli
