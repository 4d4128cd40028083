// fastlock replay: repeats a saved schedule, and prints its trace.
#include <filesystem>
#include <iostream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "command/explorer_summaries.hpp"
#include "explorer/commands/commands.hpp"
#include "explorer/replay/rerun.hpp"

namespace fastlock::explorer {
namespace {

ExitStatus run_replay(CommandLine& line) {
  std::string file;
  std::string path;
  line.option("FILE", "", "A schedule that fastlock explore saved", file);
  line.option("PROGRAM", "", "After --, the program, if it has moved", path);
  line.require("FILE");
  line.parse();

  const std::string text = read_file(file, limits::replay_file);
  try {
    const Replay saved = parse_replay(text);
    if (path.empty() && !std::filesystem::exists(saved.path)) {
      throw Error(
          concat("the program is no longer at ", shell_word(printable(saved.path)), "; give its path after --"));
    }
    const Program program = load_program(path.empty() ? saved.path : path);
    const Rerun shown = rerun(program, saved);
    if (!is_failure(saved.verdict) && saved.verdict != Verdict::limit) throw Error("it holds no failure");
    std::cout << concat(is_failure(saved.verdict) ? "FAILED: " : "INCONCLUSIVE: ", shown.ending,
                        "\nReplayed under the ", model_name(*program.isa, saved.cpu), " model.\n\n", shown.trace);
    return status_of(saved.verdict);
  } catch (const Error& error) {
    throw Error(concat("cannot replay ", shell_word(file), ": ", error.what()));
  }
}

const cli::Subcommand replay_subcommand("replay", cli::replay_summary, run_replay);

}  // namespace
}  // namespace fastlock::explorer
