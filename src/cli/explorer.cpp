// fastlock explore, replay, jcstress and litmus: hands over to fastlock-explorer, which is a program of its own because
// it links Unicorn (GPLv2).
#include "command/explorer_summaries.hpp"
#include "command/hand_over.hpp"

namespace fastlock::cli {
namespace {

const Subcommand explore_subcommand("explore", explore_summary, [](CommandLine& line) {
  return hand_over(line, explorer_program, "explore", line.arguments());
});
const Subcommand replay_subcommand("replay", replay_summary, [](CommandLine& line) {
  return hand_over(line, explorer_program, "replay", line.arguments());
});
const Subcommand jcstress_subcommand("jcstress", jcstress_summary, [](CommandLine& line) {
  return hand_over(line, explorer_program, "jcstress", line.arguments());
});
const Subcommand litmus_subcommand("litmus", litmus_summary, [](CommandLine& line) {
  return hand_over(line, explorer_program, "litmus", line.arguments());
});

}  // namespace
}  // namespace fastlock::cli
