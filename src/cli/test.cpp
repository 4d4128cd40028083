// fastlock test: runs part of the matrix and prints its table.
#include "cli/subcommand.hpp"
#include "runner/matrix_run.hpp"

namespace fastlock::cli {
namespace {

ExitStatus test(CommandLine& line) {
  runner::Filter filter;
  line.option("--target", "T", "Only this target; by default, every configured one", filter.targets);
  line.option("--mode", "M", "Only this locking mode", filter.modes);
  line.option("--suite", "S", "Only this suite", filter.suites);
  line.option("TEST", "", "Only the tests with these CTest names", filter.names);
  line.parse();

  const auto tree = runner::find_tree();
  return runner::run_tests(tree, runner::select_tests(tree, filter), {line.program()});
}

const Subcommand test_subcommand("test", "Run the test matrix, or part of it, and print the table", test);

}  // namespace
}  // namespace fastlock::cli
