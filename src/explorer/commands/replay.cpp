// fastlock replay: repeats a saved schedule, and prints its trace.
#include <fstream>
#include <iostream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "command/explorer_summaries.hpp"
#include "explorer/commands/commands.hpp"
#include "explorer/commands/open_gdb.hpp"
#include "explorer/debugger/server.hpp"
#include "explorer/program/symbols.hpp"
#include "explorer/replay/pack.hpp"
#include "explorer/replay/rerun.hpp"
#include "explorer/replay/saved_files.hpp"

namespace fastlock::explorer {
namespace {

// Where the program was, beside the file, and in the copy of the build tree that `fastlock test --out` keeps.
std::vector<fs::path> places_of_program(const fs::path& original, const fs::path& file) {
  const fs::path directory = fs::absolute(file).parent_path();
  std::vector<fs::path> places{original, directory / original.filename()};
  for (fs::path tree = original; tree.has_relative_path();) {
    tree = tree.parent_path();
    places.push_back(directory / "../programs" / original.lexically_relative(tree));
  }
  return places;
}

std::string find_saved_program(const Replay& saved, const fs::path& file) {
  std::error_code absent;
  for (const fs::path& place : places_of_program(saved.path, file)) {
    if (fs::is_regular_file(place, absent) && sha256(read_file(place)) == saved.sha256) return place;
  }
  if (fs::exists(saved.path, absent)) return saved.path;  // rerun() says how it differs.
  throw Error(concat("the program is no longer at ", shell_word(printable(saved.path)), "; give its path after --"));
}

bool starts_as_a_pack(const fs::path& file) {
  std::string start(32, '\0');
  std::error_code absent;
  if (fs::is_regular_file(file, absent)) std::ifstream(file, std::ios::binary).read(start.data(), 32);
  return is_pack(start);
}

ExitStatus show_replay(const Program& program, const Replay& saved, std::shared_ptr<HostFiles> files, bool in_full) {
  const Rerun shown = rerun(program, saved, std::move(files), in_full);
  if (!is_failure(saved.verdict) && saved.verdict != Verdict::limit) throw Error("it holds no failure");
  std::cout << concat(is_failure(saved.verdict) ? "FAILED: " : "INCONCLUSIVE: ", shown.ending, "\nReplayed under the ",
                      model_name(*program.isa, saved.cpu), " model.\n\n", shown.trace);
  return status_of(saved.verdict);
}

ExitStatus run_replay(CommandLine& line) {
  std::string file;
  std::string path;
  std::string sysroot;
  bool in_full = false;
  line.option("FILE", "", "A schedule or a pack that fastlock explore saved", file);
  line.option("PROGRAM", "", "After --, the program, if it has moved", path);
  line.option("--sysroot", "DIR", "The sysroot, if it has moved", sysroot);
  line.flag("--full", "Show every event", in_full);
  bool opens_gdb = false;
  bool serves = false;
  line.flag("--gdb", "Open gdb at the failure. Words after --, from the first option on, go to gdb", opens_gdb);
  line.flag("--serve", "Speak gdb's remote protocol on standard input and output", serves);
  line.require("FILE");
  line.example("race.json", "Print the trace of a saved failure");
  line.example("race.json --gdb", "Open gdb at that failure");
  Strings gdb_arguments = contains(line.arguments(), "--gdb") ? line.take_words_after_dashes() : Strings();
  line.parse();
  if (in_full + opens_gdb + serves > 1) throw Error("give only one of --full, --gdb and --serve");
  if (path.empty() && !gdb_arguments.empty() && !gdb_arguments.front().starts_with('-')) {
    path = gdb_arguments.front();
    gdb_arguments.erase(gdb_arguments.begin());
  }

  const auto use = [&](const Program& program, const Replay& saved, std::shared_ptr<HostFiles> files) {
    if (!opens_gdb && !serves) return show_replay(program, saved, std::move(files), in_full);
    if (!is_failure(saved.verdict) && saved.verdict != Verdict::limit) throw Error("it holds no failure");
    if (serves) {
      debugger::serve(program, saved, std::move(files), std::cin, std::cout, std::cerr);
      return ExitStatus::passed;
    }
    launch_of(program, saved, std::move(files));  // So that the wrong program is an error of this command.
    Strings replay_arguments{fs::absolute(file)};
    if (!sysroot.empty()) replay_arguments.insert(replay_arguments.end(), {"--sysroot", fs::absolute(sysroot)});
    if (!path.empty()) replay_arguments.push_back(fs::absolute(path));
    open_gdb(replay_arguments, gdb_arguments);
  };

  const std::string bytes = read_file(file, starts_as_a_pack(file) ? limits::pack_file : limits::replay_file);
  try {
    if (is_pack(bytes)) {
      if (!path.empty() || !sysroot.empty()) throw Error("a pack has its own program and files");
      Pack pack = parse_pack(bytes);
      return use(parse_elf(std::move(pack.program)), pack.replay, pack.files);
    }
    const Replay saved = parse_replay(bytes);
    if (path.empty()) path = find_saved_program(saved, file);
    const Program program = load_program(path);
    return use(program, saved, find_saved_files(saved, {fs::absolute(file), fs::absolute(path), sysroot}));
  } catch (const Error& error) {
    throw Error(concat("cannot replay ", shell_word(file), ": ", error.what()));
  }
}

const cli::Subcommand replay_subcommand("replay", cli::replay_summary, run_replay);

}  // namespace
}  // namespace fastlock::explorer
