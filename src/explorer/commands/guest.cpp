// The launches that a command line describes.
#include "explorer/commands/guest.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"

namespace fastlock::explorer {
namespace {

bool turns_fast_bins_off(const Program& program, const Strings& environment) {
  const auto sets_tunables = [](const std::string& variable) { return variable.starts_with("GLIBC_TUNABLES="); };
  return program.isa == &riscv64 && std::ranges::none_of(environment, sets_tunables);
}

}  // namespace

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
