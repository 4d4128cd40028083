// A waiter's side of the interrupt flag.
#pragma once

#include "thread/thread_state.hpp"

namespace fastlock_internal {

// Ask this between any two parks of a wait: an interrupt that it does not see will end the next park.
bool interrupt_pending(const ThreadState& self);

}  // namespace fastlock_internal
