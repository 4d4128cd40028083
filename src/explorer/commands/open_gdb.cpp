// Replaces this process with gdb, connected to a second one that serves a replay.
#include "explorer/commands/open_gdb.hpp"

#include "base/files.hpp"
#include "command/hand_over.hpp"

namespace fastlock::explorer {

void open_gdb(const Strings& replay_arguments, const Strings& gdb_arguments) {
  const std::optional<fs::path> gdb = find_debugger();
  if (!gdb) throw Error("gdb is missing (Debian package gdb-multiarch)");
  Strings server{this_program(), "replay", "--serve"};
  server.insert(server.end(), replay_arguments.begin(), replay_arguments.end());
  // The server first runs the whole schedule. If gdb tired of waiting and asked again, the answers would be out of
  // step.
  Strings command{
      *gdb, "-quiet", "-ex", "set remotetimeout 3600", "-ex", "target remote | exec " + shell_words(server)};
  command.insert(command.end(), gdb_arguments.begin(), gdb_arguments.end());
  cli::replace_process(*gdb, command);
  throw Error(concat("cannot run ", gdb->string(), ": ", std::generic_category().message(errno)));
}

}  // namespace fastlock::explorer
