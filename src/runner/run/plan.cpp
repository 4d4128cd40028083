// The results of a run before any test has ended.
#include "runner/run/plan.hpp"

#include <array>
#include <ctime>
#include <random>

#include "base/hashes.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/sampling.hpp"
#include "runner/results/provenance.hpp"

namespace fastlock::runner {
namespace {

std::string time_now(const char* format) {
  const auto now = std::time(nullptr);
  std::tm fields{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, gmtime_r(&now, &fields))};
}

bool is_emulated(const Test& test, const Tree& tree) { return !tree.target(test.target).emulator.empty(); }

std::string digest_of_selection(const Tree& tree, const std::vector<Test>& tests, const Invocation& invocation) {
  auto everything = concat(invocation.shared_settings, ", ", invocation.attempts, " times\n");
  if (invocation.schedules) everything += concat(*invocation.schedules, " schedules\n");
  if (invocation.exhaustive) everything += shell_words(invocation.exhaustive->words());
  for (const auto& test : tests) everything += test.name + (is_emulated(test, tree) ? " emulated\n" : "\n");
  return digest(everything);
}

}  // namespace

Run new_run(const std::string& command) {
  Run run;
  run.id = concat(time_now("%Y%m%d-%H%M%S-"), hex_digits(std::random_device()()));
  run.command = command;
  run.started = time_now("%FT%TZ");
  run.machine = this_host();
  return run;
}

Results plan_run(const Tree& tree, Selection& selection, const Invocation& invocation) {
  std::ranges::sort(selection.tests, {}, &Test::name);
  Run run = new_run(invocation.command);
  run.selection = digest_of_selection(tree, selection.tests, invocation);
  keep_shard(selection.tests, invocation.shard);
  run.shard = invocation.shard;
  run.seed = invocation.seed;
  run.schedules = invocation.schedules;
  if (invocation.exhaustive) run.exhaustive = shell_words(invocation.exhaustive->words());
  run.test_count = selection.tests.size();
  for (const auto& target : selection.targets)
    run.toolchains.push_back(toolchain_of(tree.target(target), tree, selection.tests));

  Results results{commit_of(tree, selection.tests),
                  selection.targets,
                  selection.modes,
                  selection.suites,
                  selection.left_out,
                  {run},
                  {}};
  results.unchecked = selection.unchecked;
  for (auto& test : selection.tests) {
    if (invocation.time_limit) test.set_time_limit(*invocation.time_limit);
    if (invocation.exhaustive && can_be_exhausted(test)) make_exhaustive(test, *invocation.exhaustive);
    results.tests.push_back({test, {}, 0, is_emulated(test, tree)});
    if (invocation.exhaustive) results.tests.back().exempt = exemption_of(test);
    results.tests.back().explore = explore_command(invocation.program, test, tree);
    if (!results.runs[0].seed) results.runs[0].seed = seed_of(test);
  }
  return results;
}

void plan_built_target(const Tree& tree, Selection built, const Invocation& invocation, std::vector<Test>& tests,
                       Results& results) {
  const Results part = plan_run(tree, built, invocation);
  const auto position = std::ranges::find(tests, built.targets.at(0), &Test::target) - tests.begin();
  tests.insert(tests.erase(tests.begin() + position), built.tests.begin(), built.tests.end());
  results.commit = commit_of(tree, tests);
  results.tests.insert(results.tests.erase(results.tests.begin() + position), part.tests.begin(), part.tests.end());
  results.unchecked.insert(results.unchecked.end(), part.unchecked.begin(), part.unchecked.end());

  Run& run = results.runs[0];
  run.selection = digest_of_selection(tree, tests, invocation);
  run.test_count = tests.size();
  if (!run.seed) run.seed = part.runs[0].seed;
  *std::ranges::find(run.toolchains, built.targets[0], &Toolchain::target) = part.runs[0].toolchains[0];
}

}  // namespace fastlock::runner
