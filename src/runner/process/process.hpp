// Runs a child process and collects its output.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/text.hpp"

namespace fastlock::runner {

struct Command {
  Strings arguments;      // The first is the program, looked up on PATH.
  Strings environment{};  // NAME=VALUE, added to this process's own.
  std::string directory{};
  bool keeps_orphans = false;  // While it runs, no Reaper of ours adopts and kills its descendants.
};

// The way to have a fork server run a command.
struct ForkRequest {
  std::string socket;  // Empty if there is no server.
  Strings arguments;   // Those after the program.
};

class ForkedChild;

struct Exit {
  int status = 0;
  int signal = 0;  // Non-zero if a signal ended the process.

  bool succeeded() const { return status == 0 && signal == 0; }
  std::string describe() const;
};

// A child in a process group of its own, with no input, and with stdout and stderr in one pipe. It dies with its
// parent. A Reaper deals with descendants that leave the group.
class Process {
 public:
  using Sink = std::function<void(std::string_view)>;

  // Throws Error if the program cannot be started. If a server takes the request, the process is that server's child.
  Process(const Command& command, Sink output, const ForkRequest& request = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();  // Kills the group.

  int pid() const { return pid_; }
  // Passes output on until the child has ended or the time is up. Throws Stopped: see Reaper.
  std::optional<Exit> wait_for(Seconds limit);

 private:
  bool pass_output_on();
  std::optional<Exit> peek_at_exit() const;

  Sink output_;
  int pipe_ = -1;
  int pid_ = 0;
  std::unique_ptr<ForkedChild> forked_;
};

struct Captured {
  Exit exit;
  std::string output;
};

// Runs the command to its end. Throws Error if that takes longer than the limit.
Captured capture(const Command& command, Seconds limit = Seconds(120));

// Starts a child that shares this process's terminal, and so its Ctrl-C, and that dies with it, even after become().
void start_companion(const Command& command);

// Replaces this process with the command.
[[noreturn]] void become(const Command& command);

// Ends this process as a process that ended with `exit` did.
[[noreturn]] void end_like(Exit exit);

}  // namespace fastlock::runner
