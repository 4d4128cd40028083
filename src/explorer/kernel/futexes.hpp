// What the end of a thread does to futexes.
#pragma once

#include "explorer/kernel/kernel.hpp"

namespace fastlock::explorer {

// Marks the robust mutexes that the current thread holds, and wakes the thread that joins it.
void release_futexes(Kernel& kernel);

}  // namespace fastlock::explorer
