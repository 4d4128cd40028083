// The ways in which the fastlock command ends.
#pragma once

#include <stdexcept>

namespace fastlock::runner {

enum class ExitStatus { passed = 0, failed = 1, error = 2, inconclusive = 3 };

// Bad usage, bad input or a missing tool. The message names the cause, and the command exits with ExitStatus::error.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A signal asked the command to stop. Once the stack has unwound, the command dies of that signal.
struct Stopped {
  int signal;
};

}  // namespace fastlock::runner
