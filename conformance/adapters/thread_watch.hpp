// What the harness must find out for itself about a thread that uses another lock than fastlock.
#pragma once

#include <cstddef>
#include <functional>

namespace conformance {

// Changes the count of the calling thread's holds on a lock, and returns it. A thread may hold 64 locks.
std::size_t add_holds(const void* lock, int change);

// Returns a check, for any thread to call, that the calling thread is asleep or has since spun for a while. A test is
// right whenever the check passes; it only makes a test more likely to meet a thread that has joined the lock's queue.
std::function<bool()> watch_for_sleep_or_spin();

}  // namespace conformance
