// Runs part of a test in a forked child.
#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include <gtest/gtest.h>

#include "support/callback.hpp"

namespace conformance {

// The body must start no thread if the parent has several: that kills QEMU 7.2 and ThreadSanitizer.
inline void in_forked_child(const Callback<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << "the child failed";
}

// The body must abort, with a message that matches.
inline void expect_abort(const Callback<void()>& body, const char* message) {
  const auto without_core_file = [&] {
    const rlimit none{0, 0};
    setrlimit(RLIMIT_CORE, &none);
    body();
  };
  EXPECT_EXIT(without_core_file(), testing::KilledBySignal(SIGABRT), message);
}

}  // namespace conformance
