// Turns a ThreadHandle into a fastlock_thread, and back.
#pragma once

#include <bit>

#include <fastlock/fastlock.h>
#include <fastlock/thread_handle.hpp>

namespace fastlock_internal {

// Gives the handle the size of fastlock_thread on a 32-bit CPU too.
struct alignas(8) PaddedHandle {
  fastlock::ThreadHandle handle;
};

inline fastlock::ThreadHandle handle_of(fastlock_thread thread) { return std::bit_cast<PaddedHandle>(thread).handle; }
inline fastlock_thread c_handle_of(fastlock::ThreadHandle handle) {
  return std::bit_cast<fastlock_thread>(PaddedHandle{handle});
}

}  // namespace fastlock_internal
