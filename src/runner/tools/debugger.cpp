// Opens gdb on one test.
#include "runner/tools/debugger.hpp"

#include <fstream>
#include <iostream>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "runner/matrix/explore_tests.hpp"
#include "runner/matrix/selection.hpp"
#include "runner/matrix/test_files.hpp"

namespace fastlock::runner {
namespace {

// Connecting to find out would use up the stub's only connection.
bool is_listening(const fs::path& socket) {
  std::ifstream sockets("/proc/net/unix");
  for (std::string line; std::getline(sockets, line);) {
    if (line.ends_with(" " + socket.string()) && contains(line, " 00010000 ")) return true;
  }
  return false;
}

// Returns the gdb commands that connect to it.
Strings start_emulator(Command command, const Target& target, const ScratchDirectory& scratch) {
  const auto socket = scratch.path() / "gdb";
  command.environment.push_back("QEMU_GDB=" + socket.string());
  start_companion(command);
  for (const auto start = Clock::now(); !is_listening(socket);) {
    if (Clock::now() - start > Seconds(30)) throw Error(target.emulator[0] + " did not open its gdb stub");
    std::this_thread::sleep_for(Seconds(0.01));
  }
  Strings commands{"target remote " + socket.string(), "shell " + shell_words({"rm", "-r", scratch.path()})};
  const auto libraries = std::ranges::find(target.emulator, "-L");
  if (target.emulator.end() - libraries > 1) commands.insert(commands.begin(), "set sysroot " + libraries[1]);
  return commands;
}

// Returns only if the search finds no schedule to open.
void debug_failing_schedule(const Tree& tree, const Test& test, const Strings& gdb_arguments) {
  const ScratchDirectory scratch;
  const auto schedule = scratch.path() / "schedule.json";
  Command search = test.command;
  search.arguments.insert(std::ranges::find(search.arguments, "--"), {"--save", schedule});
  std::cerr << "Searching for a failing schedule.\n";
  const auto [exit, report] = capture(search, Seconds(24 * 3600));
  for (const auto& line : split_lines(report)) {
    if (!contains(line, schedule.string())) std::cerr << line << '\n';  // That file is about to go.
  }
  if (!fs::exists(schedule)) {
    if (exit.signal != 0 || exit.status == static_cast<int>(ExitStatus::error))
      throw Error(concat("the search of ", test.name, " did not run to its end"));
    return;
  }
  Command replay = test.command;
  replay.arguments = {search.arguments.front(), "replay", schedule, "--gdb", "--"};
  // By then the server has read the schedule.
  replay.arguments.insert(replay.arguments.end(), {"-ex", "shell " + shell_words({"rm", "-r", scratch.path()})});
  if (!tree.gdb_extension.empty())
    replay.arguments.insert(replay.arguments.end(), {"-ex", "source " + tree.gdb_extension.string()});
  replay.arguments.insert(replay.arguments.end(), gdb_arguments.begin(), gdb_arguments.end());
  become(replay);
}

}  // namespace

void debug_test(const Tree& tree, Test test, const Strings& gdb_arguments) {
  const auto debugger = find_debugger();
  if (!debugger) throw Error("gdb is missing (Debian package gdb-multiarch)");
  if (explored_program(test)) {
    debug_failing_schedule(tree, test, gdb_arguments);
    std::cerr << "The search found no failing schedule, so gdb runs this scenario once on real threads.\n";
    const auto guest = guest_of(test).arguments;
    test.command.arguments = tree.target(test.target).emulator;
    test.command.arguments.insert(test.command.arguments.end(), guest.begin(), guest.end());
  }
  const auto position = program_position(test, tree);
  if (!position) throw Error(concat("the program of ", test.name, " is missing: build it first"));
  const bool emulated = !test.target.empty() && !tree.target(test.target).emulator.empty();
  if (emulated) require_tools(tree, {test.target});

  const ScratchDirectory scratch;
  Strings commands;
  if (!tree.gdb_extension.empty()) commands.push_back("source " + tree.gdb_extension.string());
  if (emulated) {
    std::ranges::move(start_emulator(test.command, tree.target(test.target), scratch), std::back_inserter(commands));
  } else {
    fs::remove(scratch.path());
  }

  Command gdb{{*debugger, "-quiet"}, test.command.environment};
  for (const auto& command : commands) gdb.arguments.insert(gdb.arguments.end(), {"-ex", command});
  if (!test.command.directory.empty())
    gdb.arguments.insert(gdb.arguments.end(), {"-ex", "set cwd " + test.command.directory});
  gdb.arguments.insert(gdb.arguments.end(), gdb_arguments.begin(), gdb_arguments.end());
  gdb.arguments.emplace_back("--args");
  gdb.arguments.insert(gdb.arguments.end(), test.command.arguments.begin() + static_cast<std::ptrdiff_t>(*position),
                       test.command.arguments.end());
  std::cerr << "Set breakpoints, then type '" << (emulated ? "continue" : "run") << "'.\n";
  become(gdb);
}

}  // namespace fastlock::runner
