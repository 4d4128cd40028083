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
  const auto is_emulated = [&](const Test& test) { return !tree.target(test.target).emulator.empty(); };
  std::ranges::sort(selection.tests, {}, &Test::name);
  auto everything = concat(invocation.shared_settings, ", ", invocation.attempts, " times\n");
  if (invocation.schedules) everything += concat(*invocation.schedules, " schedules\n");
  const std::string exhaustive = invocation.exhaustive ? shell_words(invocation.exhaustive->words()) : "";
  everything += exhaustive;
  for (const auto& test : selection.tests) everything += test.name + (is_emulated(test) ? " emulated\n" : "\n");
  keep_shard(selection.tests, invocation.shard);

  Run run = new_run(invocation.command);
  run.selection = digest(everything);
  run.shard = invocation.shard;
  run.seed = invocation.seed;
  run.schedules = invocation.schedules;
  run.exhaustive = exhaustive;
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
    results.tests.push_back({test, {}, 0, is_emulated(test)});
    if (invocation.exhaustive) results.tests.back().exempt = exemption_of(test);
    results.tests.back().explore = explore_command(invocation.program, test, tree);
    if (!results.runs[0].seed) results.runs[0].seed = seed_of(test);
  }
  return results;
}

}  // namespace fastlock::runner
