// How many cores this process may use.
#pragma once

#include <sched.h>

namespace fastlock::inline base {

inline int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace fastlock::inline base
