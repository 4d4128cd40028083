// Asks a GoogleTest program for its tests.
#include "explorer/commands/gtest_listing.hpp"

#include "explorer/core/scripted_policy.hpp"
#include "explorer/machine/machine.hpp"
#include "explorer/program/program_texts.hpp"

namespace fastlock::explorer {
namespace {

bool is_disabled(const std::string& test) {
  return test.starts_with("DISABLED_") || contains(test, ".DISABLED_") || contains(test, "/DISABLED_");
}

}  // namespace

Strings list_google_tests(const Guest& guest) {
  Launch launch = guest.launch({"--gtest_list_tests"});
  launch.cpu = guest.cpus().back();
  launch.find_start = nullptr;
  launch.step_limit = std::max(launch.step_limit, limits::steps);
  ScriptedPolicy in_turn({});
  const Outcome outcome = Machine(launch).run(in_turn);
  if (outcome.ending.verdict != Verdict::passed)
    throw Error(
        concat("cannot list the program's tests: ", outcome.ending.what, "\n", trim(outcome.output).substr(0, 1000)));

  Strings tests = tests_in_listing(outcome.output);
  const bool runs_disabled = contains(launch.arguments, "--gtest_also_run_disabled_tests") ||
                             contains(launch.environment, "GTEST_ALSO_RUN_DISABLED_TESTS=1");
  if (!runs_disabled) std::erase_if(tests, is_disabled);
  if (tests.empty())
    throw Error("the program lists no test to run: the filter matches none, or it is not a GoogleTest program");
  return tests;
}

}  // namespace fastlock::explorer
