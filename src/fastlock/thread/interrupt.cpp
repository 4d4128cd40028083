#include "thread/interrupt.hpp"

#include <atomic>

#include <fastlock/internal/tsan.hpp>
#include <fastlock/thread_handle.hpp>

namespace fastlock_internal {

bool interrupt_pending(const ThreadState& self) {
  // The last park has acquired the flag of any interrupt whose permit it took.
  return self.interrupt.load(std::memory_order_relaxed) == ThreadState::interrupt_word(self.id, true);
}

}  // namespace fastlock_internal

namespace fastlock {

using fastlock_internal::ThreadState;

ThreadHandle ThreadHandle::current() {
  ThreadHandle handle;
  handle.state_ = &fastlock_internal::current_thread();
  handle.id_ = handle.state_->id;
  return handle;
}

void ThreadHandle::interrupt() const noexcept {
  if (state_ == nullptr) return;
  fastlock_internal::tsan_release(&state_->interrupt);
  const std::uint64_t pending = ThreadState::interrupt_word(id_, true);
  std::uint64_t seen = ThreadState::interrupt_word(id_, false);
  // This writes even a flag that is already set, so that every interrupter releases to the exchange in interrupted().
  // Scenario: interrupt_races_poll, interrupt_races_exit.
  while (!fastlock_internal::cas<std::memory_order_release>(state_->interrupt, seen, pending)) {
    if (seen != pending && seen != ThreadState::interrupt_word(id_, false)) return;  // The thread has ended.
  }
  state_->parker.unpark();
}

bool interrupted() noexcept {
  ThreadState* self = fastlock_internal::this_thread.state;
  if (self == nullptr) return false;  // There is no handle on this thread.
  const std::uint64_t clear = ThreadState::interrupt_word(self->id, false);
  if (self->interrupt.load(std::memory_order_relaxed) == clear) return false;
  // Pairs with the CAS in interrupt(). Without it this thread misses what the interrupter did first (JLS 17.4.4).
  // Scenario: interrupt_races_poll, interrupt_races_clear.
  self->interrupt.exchange(clear, std::memory_order_acquire);
  fastlock_internal::tsan_acquire(&self->interrupt);
  return true;
}

}  // namespace fastlock
