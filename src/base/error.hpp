// The ways in which a command ends.
#pragma once

#include <stdexcept>

namespace fastlock::inline base {

enum class ExitStatus { passed = 0, failed = 1, error = 2, inconclusive = 3 };

// Bad usage, bad input, a missing tool, or something that the explorer does not model. The message names the cause,
// and the command exits with ExitStatus::error.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A signal asked the command to stop. Once the stack has unwound, the command dies of that signal.
struct Stopped {
  int signal;
};

// Ends this process with the signal, whether or not it was blocked or ignored.
[[noreturn]] void die_of(int signal);

}  // namespace fastlock::inline base
