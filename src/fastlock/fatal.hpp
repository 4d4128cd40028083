// Ends the process where the library can neither carry on nor throw.
#pragma once

#include <cstdio>
#include <cstdlib>

namespace fastlock_internal {

[[noreturn]] inline void fatal(const char* cause, const void* object = nullptr) {
  if (object != nullptr) {
    std::fprintf(stderr, "fastlock: %s (object %p)\n", cause, object);
  } else {
    std::fprintf(stderr, "fastlock: %s\n", cause);
  }
  std::abort();
}

}  // namespace fastlock_internal
