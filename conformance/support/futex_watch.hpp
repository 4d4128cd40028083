// Shows a test the futex calls of its own thread. The test program is linked with --wrap=syscall.
#pragma once

#include "support/callback.hpp"

namespace conformance {

struct FutexWatch {
  Callback<void(bool timed)> before_wait{};
  Callback<void()> after_wake{};

  void during(const Callback<void()>& body) const;
};

}  // namespace conformance
