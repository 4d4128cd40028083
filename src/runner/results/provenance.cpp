// What a run's tests were built from, and what they run on.
#include "runner/results/provenance.hpp"

#include <sys/utsname.h>

#include <fstream>
#include <set>

#include "base/cores.hpp"
#include "base/hashes.hpp"
#include "runner/matrix/test_files.hpp"

namespace fastlock::runner {
namespace {

std::string commit_in(const fs::path& directory) {
  return fs::exists(directory / "commit.txt") ? first_line(read_file(directory / "commit.txt")) : "";
}

}  // namespace

Host this_host() {
  utsname system{};
  uname(&system);
  Host machine{system.machine, system.machine, system.release, usable_cores()};
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line) && !line.empty();) {
    // x86, RISC-V and Arm each name the model in their own way.
    if (line.starts_with("model name") || line.starts_with("uarch") || line.starts_with("CPU part")) {
      const auto value = line.substr(std::min(line.find(':') + 2, line.size()));
      machine.model = line.starts_with("CPU part") ? "Arm part " + value : value;
      break;
    }
  }
  return machine;
}

Toolchain toolchain_of(const Target& target, const Tree& tree, const std::vector<Test>& tests) {
  Toolchain toolchain{target.name, target.compiler_version, ""};
  if (!target.emulator.empty()) {
    const auto version = first_line(capture({{target.emulator[0], "--version"}}).output);
    toolchain.emulator = version.empty() ? target.emulator[0] : version;
  }
  std::set<std::string> programs;
  for (const auto& test : tests) {
    if (test.target != target.name) continue;
    if (const auto position = program_position(test, tree)) programs.insert(test.command.arguments[*position]);
  }
  for (const auto& program : programs)
    toolchain.programs[fs::path(program).lexically_relative(tree.root)] = digest(read_file(program));
  return toolchain;
}

// Each build that succeeds notes its commit, since a target can be built without the others.
std::string commit_of(const Tree& tree, const std::vector<Test>& tests) {
  std::set<std::string> targets;
  for (const auto& test : tests) {
    if (!test.is_unbuilt_target()) targets.insert(test.target);
  }
  std::map<std::string, std::string> target_of_commit;
  for (const auto& target : targets) {
    const auto commit = commit_in(tree.root / tree.target(target).directory);
    if (commit.empty()) throw Error(concat("the last build of ", target, " did not finish: build it again"));
    target_of_commit.emplace(commit, target);
  }
  if (target_of_commit.empty()) return fs::exists(tree.root / "commit.txt") ? commit_in(tree.root) : "unknown";
  const auto& first = *target_of_commit.begin();
  const auto& last = *target_of_commit.rbegin();
  if (first == last) return first.first;
  throw Error(concat(first.second, " was built from commit ", first.first, ", and ", last.second, " from ", last.first,
                     ": build both again"));
}

}  // namespace fastlock::runner
