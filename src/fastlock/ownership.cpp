#include "ownership.hpp"

#include <string>

#include <fastlock/header.hpp>

namespace fastlock_internal {

void throw_not_owner(const char* operation) {
  throw fastlock::IllegalMonitorState(std::string("fastlock: ") + operation +
                                      " by a thread that does not hold the lock");
}

std::size_t count_holds(const Word& word) noexcept {
  if (const std::size_t holds = count_thin_holds(word); holds > 0) return holds;
  if (word.load().state() != fastlock::State::inflated) return 0;
  const MonitorAccess access(const_cast<Word&>(word));
  return access.caller_owns_monitor() ? access.monitor()->hold_count() : 0;
}

}  // namespace fastlock_internal
