// Whether the caller holds a lock, and the error if it does not.
#pragma once

#include "monitor_access.hpp"
#include "thin_holds.hpp"

namespace fastlock_internal {

[[noreturn]] void throw_not_owner(const char* operation);

// Calls step(access) if the caller holds the lock. Otherwise it throws, once it has dropped the bucket lock.
template <class Step>
auto as_owner(Word& word, const char* operation, Step step) {
  {
    MonitorAccess access(word);
    if (access.caller_owns_monitor() || has_thin_hold(word)) return step(access);
  }
  throw_not_owner(operation);
}

}  // namespace fastlock_internal
