// A test that a fork server has started. conformance/support/fork_server.hpp describes the protocol.
#pragma once

#include <optional>

#include "runner/process/process.hpp"

namespace fastlock::runner {

class ForkedChild {
 public:
  // Asks for a child that writes to `output`.
  ForkedChild(const ForkRequest& request, int output);
  ForkedChild(const ForkedChild&) = delete;
  ForkedChild& operator=(const ForkedChild&) = delete;
  ~ForkedChild();

  int pid() const { return pid_; }                // 0 if the server has not started the test, and never will.
  int descriptor() const { return connection_; }  // Readable once the test has ended.
  std::optional<Exit> peek_at_exit() const;

 private:
  int connection_;
  int pid_ = 0;
};

}  // namespace fastlock::runner
