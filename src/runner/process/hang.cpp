// Learns what it can from a hung test before the test is killed.
#include "runner/process/hang.hpp"

#include <sys/resource.h>

#include <csignal>

#include "base/error.hpp"

namespace fastlock::runner {
namespace {

constexpr int most_cores = 3;  // One broken port can hang hundreds of tests.
constexpr rlimit core_size_limit{1U << 30U, 1U << 30U};
constexpr Seconds tool_time_limit{60};

constexpr std::string_view stack_heading = "stack of thread ";

// A program of ours answers SIGQUIT with the dump and its stacks, and carries on. Another may die of it, or ignore it.
std::string ask_for_thread_dump(Process& test, const std::string& output) {
  const auto start = output.size();
  kill(test.pid(), SIGQUIT);
  for (int waits = 0; waits < 20; ++waits) {
    const auto before = output.size();
    if (test.wait_for(Seconds(0.5)) || (output.size() == before && contains(output.substr(start), stack_heading)))
      break;
  }
  return output.substr(start);
}

bool has_room_for_core(const fs::path& directory) {
  int cores = 0;
  for (const auto& test : fs::directory_iterator(directory.parent_path())) cores += fs::exists(test.path() / "core");
  return cores < most_cores;
}

std::string run_tool(const Strings& arguments) {
  std::string output;
  try {
    Process tool({arguments}, [&](std::string_view text) { output += text; });
    prlimit(tool.pid(), RLIMIT_FSIZE, &core_size_limit, nullptr);
    if (!tool.wait_for(tool_time_limit)) output += arguments[0] + " took too long.\n";
  } catch (const Error& error) {
    output += concat(error.what(), '\n');
  }
  return output;
}

std::string run_debugger(const Strings& arguments) {
  const auto debugger = find_debugger();
  if (!debugger) return "gdb is missing (Debian package gdb-multiarch).\n";
  Strings command{*debugger, "-nx", "-batch", "-iex", "set debuginfod enabled off", "-ex", "thread apply all bt 60"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_tool(command);
}

std::string attach_debugger(const Process& test, const fs::path& core) {
  Strings arguments{"-p", concat(test.pid())};
  if (!core.empty()) arguments.insert(arguments.end(), {"-ex", "gcore " + core.string()});
  auto text = run_debugger(arguments);
  if (!core.empty() && !contains(text, "Saved corefile")) fs::remove(core);
  return text;
}

// QEMU writes its guest's core into its working directory, as qemu_<program>_<time>_<pid>.core.
std::string take_core_from_emulator(Process& test, const fs::path& core) {
  prlimit(test.pid(), RLIMIT_CORE, &core_size_limit, nullptr);
  std::error_code has_ended;
  const fs::path directory = fs::read_symlink(concat("/proc/", test.pid(), "/cwd"), has_ended);
  kill(test.pid(), SIGTRAP);  // QEMU 10 would take a SIGABRT for its own.
  test.wait_for(tool_time_limit);
  for (const auto& entry : fs::directory_iterator(directory, has_ended)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("qemu_") && name.ends_with(concat('_', test.pid(), ".core"))) {
      return run_tool({"mv", entry.path(), core});
    }
  }
  return "QEMU wrote no core.\n";
}

// No debugger can attach to a guest that is already running, so our programs print lines of return addresses:
//   stack of thread 12: 0x401a2f 0x401b00
std::string name_printed_stacks(const std::string& dump, const std::string& program) {
  std::string text;
  for (const auto& line : split_lines(dump)) {
    if (!line.starts_with(stack_heading)) continue;
    Strings command{"addr2line", "--pretty-print", "--addresses", "--functions",
                    "--inlines", "--demangle",     "-e",          program};
    std::istringstream words(line);
    for (std::string word; words >> word;) {
      if (word.starts_with("0x")) command.push_back(word);
    }
    text += concat('\n', line.substr(0, line.find(':')), '\n', run_tool(command));
  }
  return text;
}

}  // namespace

void examine_hang(Process& test, const std::string& output, const HangRequest& request) {
  // The directory exists if another attempt of this test has hung.
  if (request.directory.empty() || !fs::create_directories(request.directory)) {
    ask_for_thread_dump(test, output);
    return;
  }
  const bool wants_core = request.core != CoreSource::none && has_room_for_core(request.directory);
  const auto core = wants_core ? request.directory / "core" : fs::path();
  auto backtraces = request.emulated ? "" : attach_debugger(test, core);
  const auto dump = ask_for_thread_dump(test, output);
  write_file(request.directory / "thread-dump.txt", dump.empty() ? "The test printed nothing on SIGQUIT.\n" : dump);
  if (!contains(backtraces, "\n#0 ")) backtraces += name_printed_stacks(dump, request.program);
  if (request.emulated && wants_core) backtraces += take_core_from_emulator(test, core);
  write_file(request.directory / "backtraces.txt", backtraces.empty() ? "The test printed no stacks.\n" : backtraces);
}

}  // namespace fastlock::runner
