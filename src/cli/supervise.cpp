// fastlock supervise: the runner's private way to start one test under CTest.
#include "command/subcommand.hpp"
#include "runner/process/supervisor.hpp"

namespace fastlock::cli {
namespace {

// The words are those of runner::supervisor_command(). They bypass CLI11, which would split a test's "[a,b]" in two.
ExitStatus supervise(CommandLine& line) {
  runner::end_like(runner::supervise(runner::read_supervision(line.arguments())));
}

const Subcommand supervise_subcommand("supervise", "", supervise);

}  // namespace
}  // namespace fastlock::cli
