// The arguments that name a program for the explorer to search.
#include "command/guest_arguments.hpp"

#include "base/cores.hpp"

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

}  // namespace

void GuestArguments::parse(CommandLine& line) {
  jobs = usable_cores();
  const Strings guest = line.take_words_after_dashes();
  line.option("--seed", "N", "Each seed gives other schedules (1)", seed, 0, INT64_MAX);
  line.option("--jobs", "N", "Schedules to run at once (one for each core)", jobs, 1, 1024);
  line.option("--cpu", "C", "On aarch64, llsc or lse (both)", cpu);
  line.option("--env", "NAME=VALUE", "Add to the program's environment, which starts empty", environment);
  line.option("PROGRAM", "", "After --, a static Linux program and its arguments", arguments);
  line.parse();
  if (!guest.empty() && !arguments.empty()) throw Error(concat("unexpected ", shell_word(arguments[0]), " before --"));
  if (!guest.empty()) arguments = guest;
  environment = checked_environment(environment);
}

}  // namespace fastlock::cli
