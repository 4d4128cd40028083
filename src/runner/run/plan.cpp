// The results of a run before any test has ended: what it will run, on what, and built from what.
#include "runner/run/plan.hpp"

#include <sys/utsname.h>

#include <array>
#include <charconv>
#include <ctime>
#include <fstream>
#include <random>
#include <set>

#include "base/cores.hpp"
#include "base/hashes.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/sampling.hpp"

namespace fastlock::runner {
namespace {

std::string time_now(const char* format) {
  const auto now = std::time(nullptr);
  std::tm fields{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, gmtime_r(&now, &fields))};
}

Machine this_machine() {
  utsname system{};
  uname(&system);
  Machine machine{system.machine, system.machine, system.release, usable_cores()};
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

Toolchain toolchain_of(const Target& target) {
  if (target.emulator.empty()) return {target.name, target.compiler_version, ""};
  const auto version = first_line(capture({{target.emulator[0], "--version"}}).output);
  return {target.name, target.compiler_version, version.empty() ? target.emulator[0] : version};
}

std::string commit_in(const fs::path& directory) {
  return fs::exists(directory / "commit.txt") ? first_line(read_file(directory / "commit.txt")) : "";
}

// Each build that succeeds notes its commit, since a target can be built without the others.
std::string commit_of(const Tree& tree, const std::vector<Test>& tests) {
  std::set<std::string> targets;
  for (const auto& test : tests) {
    if (!test.stands_for_target()) targets.insert(test.target);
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

// Deals the tests out in turn, so that each shard gets its share of every slow target and suite.
void keep_shard(std::vector<Test>& tests, Shard shard) {
  if (shard.count > tests.size()) {
    throw Error(concat("cannot make ", shard.count, " shards from a selection of ", tests.size(), " tests"));
  }
  std::vector<Test> kept;
  for (auto index = shard.index - 1; index < tests.size(); index += shard.count)
    kept.push_back(std::move(tests[index]));
  tests = std::move(kept);
}

}  // namespace

Shard parse_shard(const std::string& text) {
  Shard shard{0, 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, shard.index).ptr;
  const bool whole = slash != end && *slash == '/' && std::from_chars(slash + 1, end, shard.count).ptr == end;
  if (!whole || shard.index < 1 || shard.index > shard.count) {
    throw Error("--shard needs I/N with I from 1 to N, such as 2/3, not '" + text + "'");
  }
  return shard;
}

Results plan_run(const Tree& tree, Selection& selection, const Invocation& invocation) {
  const auto is_emulated = [&](const Test& test) { return !tree.target(test.target).emulator.empty(); };
  std::ranges::sort(selection.tests, {}, &Test::name);
  auto everything = concat(invocation.shared_settings, ", ", invocation.attempts, " times\n");
  if (invocation.schedules) everything += concat(*invocation.schedules, " schedules\n");
  for (const auto& test : selection.tests) everything += test.name + (is_emulated(test) ? " emulated\n" : "\n");
  keep_shard(selection.tests, invocation.shard);

  Run run;
  run.id = concat(time_now("%Y%m%d-%H%M%S-"), hex_digits(std::random_device()()));
  run.command = invocation.command;
  run.selection = digest(everything);
  run.shard = invocation.shard;
  run.seed = invocation.seed;
  run.schedules = invocation.schedules;
  run.test_count = selection.tests.size();
  run.started = time_now("%FT%TZ");
  run.machine = this_machine();
  for (const auto& target : selection.targets) run.toolchains.push_back(toolchain_of(tree.target(target)));

  Results results{commit_of(tree, selection.tests),
                  selection.targets,
                  selection.modes,
                  selection.suites,
                  selection.left_out,
                  {run},
                  {}};
  results.unchecked = selection.unchecked;
  for (const auto& test : selection.tests) {
    results.tests.push_back({test, {}, 0, is_emulated(test)});
    results.tests.back().explore = explore_command(invocation.program, test, tree);
    if (!results.runs[0].seed) results.runs[0].seed = seed_of(test);
  }
  return results;
}

}  // namespace fastlock::runner
