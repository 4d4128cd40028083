// Makes an AArch64 program use the atomic instructions that its target stands for.
#pragma once

#include <cstdlib>
#include <string_view>

namespace conformance {

// "llsc", "lse", or empty for another CPU.
inline std::string_view wanted_atomics() {
  const char* atomics = std::getenv("FASTLOCK_TEST_ATOMICS");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return atomics != nullptr ? atomics : "";
}

#if defined(__aarch64__) && !defined(__ARM_FEATURE_ATOMICS)
extern bool compiler_uses_lse asm("__aarch64_have_lse_atomics") __attribute__((visibility("hidden")));
#endif

// Call it first in main(). It switches the fast path and the compiler's own atomics alike.
inline void select_atomics() {
#if defined(__aarch64__) && !defined(__ARM_FEATURE_ATOMICS)
  if (wanted_atomics() == "llsc") compiler_uses_lse = false;
#endif
}

}  // namespace conformance
