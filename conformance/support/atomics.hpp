// Which atomic instructions an AArch64 target stands for.
#pragma once

#include <cstdlib>
#include <string_view>

namespace conformance {

// "llsc", "lse", or empty for another CPU.
inline std::string_view wanted_atomics() {
  const char* atomics = std::getenv("FASTLOCK_TEST_ATOMICS");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return atomics != nullptr ? atomics : "";
}

}  // namespace conformance
