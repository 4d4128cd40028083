// Runs a selection of tests from start to verdict.
#include "runner/matrix_run.hpp"

#include <iostream>

#include "runner/ctest_driver.hpp"
#include "runner/progress.hpp"
#include "runner/terminal_report.hpp"

namespace fastlock::runner {

ExitStatus run_tests(const Tree& tree, const Selection& selection, const RunOptions& options) {
  require_tools(tree, selection.targets);
  Results results{selection.targets, selection.modes, selection.suites, selection.left_out, {}};
  std::vector<const Test*> tests;
  for (const auto& test : selection.tests) {
    tests.push_back(&test);
    const bool emulated = !tree.target(test.target).emulator.empty();
    results.tests.push_back({test, {}, emulated, shell_words({options.program, "test", test.name})});
  }
  try {
    Progress progress(tests.size());
    const auto on_end = [&](std::size_t index, Attempt attempt) {
      auto& result = results.tests[index];
      static_cast<Attempt&>(result) = std::move(attempt);
      if (result.is_failure()) {
        progress.clear();
        std::cerr << headline(result) + "\n";
      }
      progress.count(result.is_failure());
    };
    drive_ctest(tree, tests, {on_end, [&] { progress.tick(); }});
  } catch (const Stopped&) {
    std::cout << '\n' << terminal_report(results);
    throw;
  }
  std::cout << '\n' << terminal_report(results);
  return exit_status(results);
}

}  // namespace fastlock::runner
