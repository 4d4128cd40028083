// The options that name a program to search, and the launches that they describe.
#include "explorer/commands/guest.hpp"

#include <algorithm>
#include <filesystem>

#include "base/cores.hpp"
#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

bool turns_fast_bins_off(const Program& program, const Strings& environment) {
  const auto sets_tunables = [](const std::string& variable) { return variable.starts_with("GLIBC_TUNABLES="); };
  return program.isa == &riscv64 && std::ranges::none_of(environment, sets_tunables);
}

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

void GuestOptions::parse(CommandLine& line) {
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

Launch GuestOptions::launch(const Program& program) const {
  Launch launch{&program, nullptr, arguments, environment};
  // The guest's own name is the same wherever the file lies, so that a seed gives the same search on every machine.
  launch.arguments[0] = std::filesystem::path(arguments[0]).filename();
  if (turns_fast_bins_off(program, environment))
    launch.environment.emplace_back("GLIBC_TUNABLES=glibc.malloc.mxfast=0");
  return launch;
}

std::vector<const CpuModel*> GuestOptions::cpus(const Program& program) const {
  const Isa& isa = *program.isa;
  std::vector<const CpuModel*> chosen;
  for (const CpuModel& model : isa.cpus) {
    if (cpu.empty() || model.name == cpu) chosen.push_back(&model);
  }
  if (!chosen.empty()) return chosen;
  throw Error(isa.cpus.size() == 1 ? concat("--cpu is for aarch64 programs, and this one is for ", isa.name)
                                   : concat("--cpu takes llsc or lse, not ", shell_word(printable(cpu))));
}

std::string GuestOptions::note(const Program& program) const {
  if (!turns_fast_bins_off(program, environment)) return "";
  return "note: malloc's fast bins are off, because free() races on them in a riscv64 glibc built by GCC 12;\n"
         "      --env GLIBC_TUNABLES= turns them on\n";
}

std::string GuestOptions::as_words() const {
  std::string text;
  for (const std::string& variable : environment) text += "--env " + shell_word(variable) + " ";
  text += "--";
  for (const std::string& argument : arguments) text += " " + shell_word(argument);
  return text;
}

}  // namespace fastlock::explorer
