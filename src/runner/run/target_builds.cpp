// Builds the targets of a tree for `fastlock test --build`.
#include "runner/run/target_builds.hpp"

#include <csignal>
#include <iostream>

#include "base/error.hpp"
#include "runner/process/reaper.hpp"

namespace fastlock::runner {
namespace {

Command build_command(const Tree& tree, const Strings& targets, int cores) {
  if (tree.installed) throw Error("an installed fastlock has nothing to build, so leave --build out");
  // It would miss what the project's CMake files have gained since.
  if (tree.of_project)
    throw Error("--build is for fastlock's own tree. Build your project's target fastlock-matrix instead");
  // The variable, unlike --parallel, reaches the sub-builds.
  Command command{{fs::path(tree.ctest).replace_filename("cmake"), "--build", tree.root, "--target"},
                  {concat("CMAKE_BUILD_PARALLEL_LEVEL=", cores)}};
  if (const char* own = std::getenv("CMAKE_BUILD_PARALLEL_LEVEL"); own && *own) command.environment.clear();
  for (const auto& target : targets) command.arguments.push_back("target-" + target);
  return command;
}

Command in_background(Command command) {
  command.keeps_orphans = true;  // Such as a compiler cache's server, which the end of a batch of tests would kill.
  command.arguments.insert(command.arguments.begin(), {"nice", "-n", "10"});
  return command;
}

}  // namespace

Strings in_order_of_building(const Tree& tree, const Strings& targets) {
  Strings cpus;
  Strings first;
  Strings others;
  for (const auto& name : targets) {
    const std::string& cpu = tree.target(name).cpu;
    (contains(cpus, cpu) ? others : first).push_back(name);
    cpus.push_back(cpu);
  }
  first.insert(first.end(), others.begin(), others.end());
  return first;
}

bool build_targets(const Tree& tree, const Strings& targets, int cores) {
  const Reaper reaper;
  Process build(build_command(tree, targets, cores), [](std::string_view text) { std::cerr << text; });
  std::optional<Exit> exit;
  while (!exit) exit = build.wait_for(Seconds(3600));
  return exit->succeeded();
}

BackgroundBuild::BackgroundBuild(const Tree& tree, const std::string& target, int cores)
    : process_(in_background(build_command(tree, {target}, cores)),
               [this](std::string_view text) { output_ += text; }) {}

// Ninja and Make remove a half-written file, unless they are killed outright.
BackgroundBuild::~BackgroundBuild() {
  if (exit_) return;
  kill(-process_.pid(), SIGTERM);
  try {
    wait_for(Seconds(5));
  } catch (...) {  // NOLINT(bugprone-empty-catch): a second signal asks for haste.
  }
}

bool BackgroundBuild::wait_for(Seconds limit) {
  if (!exit_) exit_ = process_.wait_for(limit);
  return exit_.has_value();
}

std::string BackgroundBuild::step() const {
  const auto start = output_.rfind("\n[");
  const auto end = start == std::string::npos ? start : output_.find(']', start);
  return end == std::string::npos ? "" : printable(output_.substr(start + 1, end - start));
}

}  // namespace fastlock::runner
