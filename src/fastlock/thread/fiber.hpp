// What the rest of the library needs of fibers.
#pragma once

#include <fastlock/internal/deadline.hpp>

#include "thread/thread_state.hpp"

namespace fastlock_internal {

// A fiber's holds stay aside for as long as it is in a monitor's queue, even if it is mounted, so that a dump finds
// them in one place. These are never inlined, so they find the thread afresh after a park.
void set_holds_aside(ThreadState& owner);
void take_holds_back(ThreadState& owner);

// Parks the calling fiber. It may return on another thread, so the caller must keep no thread-local address across it.
void park_fiber(ThreadState& self, Deadline deadline) noexcept;

// Makes the calling thread itself the owner again.
void unmount(ThreadState& fiber, ThreadState& carrier);

}  // namespace fastlock_internal
