// fastlock debug: opens gdb on a test of any target.
#include "command/subcommand.hpp"
#include "runner/tools/debugger.hpp"

namespace fastlock::cli {
namespace {

ExitStatus debug(CommandLine& line) {
  std::string name;
  line.option("TEST", "", "The test's CTest name, or enough of it to match no other. Any words after -- go to gdb",
              name);
  line.require("TEST");
  line.example("riscv64.heavy.Stress.guarded_increment -- -ex 'break stress::add_one'",
               "Open a test under QEMU, with a breakpoint");
  const auto gdb_arguments = line.take_words_after_dashes();
  line.parse();
  const auto tree = runner::find_tree();
  runner::debug_test(tree, runner::find_test(tree, name), gdb_arguments);
}

const Subcommand debug_subcommand("debug", "Open gdb on a test of any target", debug);

}  // namespace
}  // namespace fastlock::cli
