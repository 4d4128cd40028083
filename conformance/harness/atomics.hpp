// Makes an AArch64 program use the atomic instructions that its target stands for.
#pragma once

#include <cstdlib>
#include <string_view>

#include <fastlock/fastlock.hpp>

namespace conformance {

// "llsc", "lse", or empty for another CPU.
inline std::string_view wanted_atomics() {
  const char* atomics = std::getenv("FASTLOCK_TEST_ATOMICS");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return atomics != nullptr ? atomics : "";
}

// Call it first in main(). It switches the fast path and the compiler's own atomics alike.
inline void select_atomics() {
#if defined(__aarch64__) && !defined(__ARM_FEATURE_ATOMICS) && !defined(FASTLOCK_PORTABLE)
  if (wanted_atomics() == "llsc") fastlock_internal::cpu_has_lse = false;
#endif
}

}  // namespace conformance
