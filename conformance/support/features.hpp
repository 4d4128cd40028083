// What a lock can do beyond lock and unlock. A test that needs more than the lock has is not applicable to it.
#pragma once

namespace conformance {

enum class Features : unsigned {
  none = 0,
  recursion = 1U << 0U,
  timed = 1U << 1U,
  wait = 1U << 2U,
  interrupt = 1U << 3U,
  hash = 1U << 4U,
  misuse = 1U << 5U,
  attach = 1U << 6U,  // No test needs it: the lock's runtime must be told of each thread.
  try_lock = 1U << 7U,
  block_hooks = 1U << 8U,  // The lock reports each block, so a test can stop a thread as it wakes.
  all = (1U << 9U) - 1,
};

constexpr Features operator|(Features left, Features right) {
  return static_cast<Features>(static_cast<unsigned>(left) | static_cast<unsigned>(right));
}

constexpr bool includes(Features set, Features wanted) { return (set | wanted) == set; }

// These two are set before any test runs.
inline constinit Features features_of_lock = Features::all;
inline bool (*test_has_failed)() = nullptr;

// Ends the program with status 77 and the line "NOT APPLICABLE: ...", or with status 1 if the test has already failed.
[[noreturn]] void end_for_lack_of(Features wanted);

inline void need(Features wanted) {
  if (!includes(features_of_lock, wanted)) end_for_lack_of(wanted);
}

}  // namespace conformance
