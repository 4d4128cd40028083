// Finds the cycles among the rows of a thread dump.
#pragma once

#include <vector>

#include <fastlock/thread_dump.hpp>

namespace fastlock_internal {

// Only exact rows of threads in an untimed block take part.
std::vector<fastlock::ThreadDump::Deadlock> find_cycles(const std::vector<fastlock::ThreadDump::Thread>& threads);

}  // namespace fastlock_internal
