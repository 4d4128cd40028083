// Shows a test the futex calls of its own thread. The test program is linked with --wrap=syscall.
#pragma once

#include <functional>

namespace conformance {

struct FutexWatch {
  std::function<void(bool timed)> before_wait = nullptr;
  std::function<void()> after_wake = nullptr;

  void during(const std::function<void()>& body) const;
};

}  // namespace conformance
