// The caller's holds that no monitor counts: those on its lock stack, or in Mode::legacy on its guard list.
#pragma once

#include <cstddef>

#include "thread/thread_state.hpp"

namespace fastlock_internal {

inline std::size_t count_thin_holds(const Word& word) {
  return lock_stack.count(word) + (this_thread.state != nullptr ? this_thread.state->guards.count(word) : 0);
}

inline bool has_thin_hold(const Word& word) {
  return lock_stack.count(word) > 0 || (this_thread.state != nullptr && this_thread.state->guards.contains(word));
}

// Removes them all, and returns how many there were.
inline std::size_t cut_thin_holds(const Word& word) {
  return lock_stack.cut(word) + (this_thread.state != nullptr ? this_thread.state->guards.cut(word) : 0);
}

}  // namespace fastlock_internal
