// fastlock doctor: checks each target's tools, and names the packages for what is missing.
#include "runner/tools/doctor.hpp"

#include <iostream>
#include <set>

#include "base/table.hpp"
#include "cli/matrix_choices.hpp"
#include "command/subcommand.hpp"
#include "runner/process/hang.hpp"

namespace fastlock::cli {
namespace {

ExitStatus doctor(CommandLine& line) {
  Strings names;
  line.option("--target", "T", "Only this target; by default, every default or configured one", names);
  line.list_values("--target", known_targets);
  line.example("--target riscv64", "Check one cross compiler and its emulator");
  line.parse();
  const auto tree = runner::find_tree();
  for (const auto& name : names) tree.target(name);  // Refuses an unknown one before any slow check.

  bool healthy = true;
  std::set<std::string> packages;
  const auto print = [](const std::string& subject, const char* state, const std::string& text) {
    std::cout << padded(subject, 14) << ' ' << padded(state, 8) << printable_lines(text) << '\n' << std::flush;
  };
  const auto report = [&](const std::string& subject, const runner::Diagnosis& diagnosis) {
    print(subject, diagnosis.healthy ? "ok" : "FAILED", diagnosis.text);
    healthy = healthy && diagnosis.healthy;
    packages.insert(diagnosis.packages.begin(), diagnosis.packages.end());
  };
  for (const auto& target : tree.targets) {
    const bool wanted = names.empty() ? target.is_default || target.configured : contains(names, target.name);
    if (wanted) report(target.name, runner::examine_target(target));
  }
  const auto ctest = find_program(tree.ctest);
  report("ctest",
         ctest ? runner::Diagnosis{true, *ctest} : runner::Diagnosis{false, "missing: " + tree.ctest, {"cmake"}});
  const auto gdb = find_program("gdb-multiarch");
  print("gdb", gdb ? "ok" : "absent", gdb ? gdb->string() : "fastlock debug needs Debian package gdb-multiarch");

  if (!packages.empty()) {
    std::cout << "\nTo install what is missing:\n  sudo apt-get install --no-remove --no-install-recommends "
              << shell_words({packages.begin(), packages.end()}) << '\n';
  }
  return healthy ? ExitStatus::passed : ExitStatus::error;
}

const Subcommand doctor_subcommand("doctor", "Check that each target's compiler and emulator work", doctor);

}  // namespace
}  // namespace fastlock::cli
