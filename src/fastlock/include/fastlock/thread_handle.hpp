// Interrupts: a flag for each thread, which ends its waits.
#pragma once

#include <cstdint>

#include "internal/attributes.h"

namespace fastlock_internal {
struct ThreadState;
}  // namespace fastlock_internal

namespace fastlock {

// Names a thread or a fiber. It may be copied freely, and may outlive the thread.
class ThreadHandle {
 public:
  // Names no thread.
  constexpr ThreadHandle() noexcept = default;

  FASTLOCK_ENTRY static ThreadHandle current();

  // Sets the thread's flag, so that its present or next wait throws Interrupted. A thread that is blocked on a lock
  // stays blocked. What the caller did before is visible to the thread once it sees the flag. Does nothing if the
  // thread has ended.
  FASTLOCK_ENTRY void interrupt() const noexcept;

  // As in a thread dump: never reused, and 0 for no thread.
  std::uint64_t id() const noexcept { return id_; }

  friend bool operator==(const ThreadHandle& left, const ThreadHandle& right) noexcept { return left.id_ == right.id_; }

 private:
  friend class Fiber;

  fastlock_internal::ThreadState* state_ = nullptr;
  std::uint64_t id_ = 0;
};

// Reads and clears the calling thread's flag.
FASTLOCK_ENTRY bool interrupted() noexcept;

}  // namespace fastlock
