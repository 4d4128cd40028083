// Runs a child process and collects its output. This is the only file that sees Boost.Process.
#include "runner/process/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstring>
#include <iostream>

#if __has_include(<boost/process/v1/child.hpp>)
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
namespace bp = boost::process;
#endif

#include "base/error.hpp"
#include "base/files.hpp"
#include "runner/process/forked_child.hpp"
#include "runner/process/reaper.hpp"

namespace fastlock::runner {
namespace {

std::string locate(const Command& command) {
  const auto program = find_program(command.arguments.at(0));
  if (!program) throw Error("cannot run " + command.arguments[0] + ": no such program");
  return program->string();
}

// The runner has one thread, so a forked child may allocate.
bool enter_surroundings(const Command& command) {
  for (const auto& setting : command.environment) {
    const auto equals = std::min(setting.find('='), setting.size() - 1);
    setenv(setting.substr(0, equals).c_str(), setting.substr(equals + 1).c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
  }
  restore_signals();
  return command.directory.empty() || chdir(command.directory.c_str()) == 0;
}

// Runs `prepare` in the child, which dies with this process.
int spawn(const Command& command, const std::function<void()>& prepare) {
  const auto program = locate(command);
  const auto set_up = [&, parent = getpid()](auto& executor) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(127);
    prctl(PR_SET_PTRACER, parent);  // Under Yama, this lets a debugger that the parent starts attach.
    if (command.keeps_orphans) prctl(PR_SET_CHILD_SUBREAPER, 1);
    prepare();
    if (!enter_surroundings(command)) {
      executor.set_error(std::error_code(errno, std::generic_category()), "chdir");
      _exit(127);
    }
    executor.env = environ;
  };
  std::error_code error;
  bp::child child(bp::exe = program, bp::args = Strings(command.arguments.begin() + 1, command.arguments.end()),
                  bp::extend::on_exec_setup = set_up, error);
  child.detach();
  if (error) throw Error("cannot run " + program + ": " + error.message());
  return child.id();
}

void leave_terminal_for(int output) {
  setpgid(0, 0);
  if (const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC); nothing >= 0) dup2(nothing, STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
}

}  // namespace

std::string Exit::describe() const {
  if (signal == 0) return "exit status " + std::to_string(status);
  const char* name = sigabbrev_np(signal);
  return name ? std::string("killed by SIG") + name : "killed by signal " + std::to_string(signal);
}

Process::Process(const Command& command, Sink output, const ForkRequest& request) : output_(std::move(output)) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  try {
    if (!request.socket.empty()) forked_ = std::make_unique<ForkedChild>(request, ends[1]);
    if (forked_ && forked_->pid() == 0) forked_.reset();
    pid_ = forked_ ? forked_->pid() : spawn(command, [&] { leave_terminal_for(ends[1]); });
  } catch (...) {
    for (const int end : ends) close(end);
    throw;
  }
  close(ends[1]);
  pipe_ = ends[0];
  fcntl(pipe_, F_SETFL, O_NONBLOCK);
}

Process::~Process() {
  if (pipe_ >= 0) close(pipe_);
  if (forked_) return;
  kill(-pid_, SIGKILL);  // The child is not yet reaped, so no other process can have its id.
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::pass_output_on() {
  if (pipe_ < 0) return false;
  std::array<char, 65536> buffer;  // A pipe's capacity.
  const auto size = read(pipe_, buffer.data(), buffer.size());
  if (size > 0) output_({buffer.data(), static_cast<std::size_t>(size)});
  if (size == 0) close(std::exchange(pipe_, -1));
  return size > 0;
}

std::optional<Exit> Process::peek_at_exit() const {
  if (forked_) return forked_->peek_at_exit();
  siginfo_t info{};
  waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? Exit{.status = info.si_status} : Exit{.signal = info.si_status};
}

std::optional<Exit> Process::wait_for(Seconds limit) {
  const auto start = Clock::now();
  for (;;) {
    const ChildWatch watch;
    if (const auto exit = peek_at_exit()) {
      // A descendant may hold the pipe open and write for ever, so take no more than the largest pipe holds.
      for (int reads = 0; reads < 16 && pass_output_on();) ++reads;
      return exit;
    }
    const Seconds left = limit - (Clock::now() - start);
    if (left <= Seconds::zero()) return std::nullopt;
    watch.sleep({pipe_, forked_ ? forked_->descriptor() : -1}, left);
    pass_output_on();
  }
}

Captured capture(const Command& command, Seconds limit) {
  std::string output;
  Process process(command, [&](std::string_view text) { output += text; });
  const auto exit = process.wait_for(limit);
  if (!exit) throw Error(command.arguments[0] + " did not end within " + with_decimals(limit.count(), 0) + " s");
  return {*exit, output};
}

void start_companion(const Command& command) {
  spawn(command, [] {});
}

void become(const Command& command) {
  const auto program = locate(command);
  auto arguments = command.arguments;
  std::vector<char*> pointers;
  for (auto& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  std::cout.flush();
  if (enter_surroundings(command)) execv(program.c_str(), pointers.data());
  throw Error("cannot run " + program + ": " + std::generic_category().message(errno));
}

void end_like(Exit exit) {
  if (exit.signal != 0) die_of(exit.signal);
  std::cout.flush();
  _exit(exit.status);
}

}  // namespace fastlock::runner
