// The fast path for x86_64: lock cmpxchg on the lock byte, which is a full fence.
#pragma once

#include <cstdint>

#include <fastlock/internal/lock_stack.hpp>

namespace fastlock_internal {

inline constexpr char port_name[] = "x86_64";

// From the thread pointer, %fs. It is the same in every thread, so the compiler may keep it.
FASTLOCK_INLINE std::uint64_t lock_stack_offset() {
  std::uint64_t offset;
  asm("movq " FASTLOCK_LOCK_STACK_SYMBOL "@gottpoff(%%rip), %[offset]" : [offset] "=r"(offset));
  return offset;
}

FASTLOCK_INLINE bool try_fast_lock(Word& word) {
  std::uint64_t room;
  std::uint64_t seen;
  asm volatile goto(
      ".Lcheck_room%=:\n"
      "  movq %%fs:(%[stack]), %[room]\n"
      "  testq %[room], %[room]\n"
      "  jz %l[slow]\n"
      ".Lcheck_reentry%=:\n"
      "  cmpq %[word], %%fs:8(%[stack],%[room],8)\n"
      "  je .Lpush%=\n"
      ".Lcas_lock_byte%=:\n"
      "  xorl %k[seen], %k[seen]\n"
      // Acquires from the CAS in try_fast_unlock(), or the new owner reads stale data. Scenario: guarded_increment.
      "  lock cmpxchgb %b[locked], (%[word])\n"
      "  jne %l[slow]\n"
      ".Lpush%=:\n"  // This thread holds the lock.
      "  movq %[word], %%fs:(%[stack],%[room],8)\n"
      "  decq %[room]\n"
      "  movq %[room], %%fs:(%[stack])\n"
      : [room] "=&r"(room), [seen] "=&a"(seen)
      : [stack] "r"(lock_stack_offset()), [word] "r"(&word), [locked] "r"(std::uint32_t{HeaderWord::fast_locked_byte})
      : "cc", "memory"
      : slow);
  return true;
slow:  // The stack is full or closed, or the lock byte is not 0.
  return false;
}

FASTLOCK_INLINE bool try_fast_unlock(Word& word) {
  std::uint64_t room;
  std::uint64_t seen;
  asm volatile goto(
      ".Lcheck_top%=:\n"
      "  movq %%fs:(%[stack]), %[room]\n"
      "  cmpq %[word], %%fs:8(%[stack],%[room],8)\n"
      "  jne %l[slow]\n"
      ".Lcheck_reentry%=:\n"
      "  cmpq %[word], %%fs:16(%[stack],%[room],8)\n"
      "  je .Lpop%=\n"
      ".Lcas_lock_byte%=:\n"
      "  movl %[locked], %k[seen]\n"
      // Releases to the CAS in try_fast_lock(). A plain store would erase an inflation. Scenario: guarded_increment.
      "  lock cmpxchgb %b[unlocked], (%[word])\n"
      "  jne %l[slow]\n"
      ".Lpop%=:\n"  // The hold is gone, and the object may be too.
      "  incq %[room]\n"
      "  movq %[room], %%fs:(%[stack])\n"
      : [room] "=&r"(room), [seen] "=&a"(seen)
      : [stack] "r"(lock_stack_offset()), [word] "r"(&word), [locked] "n"(HeaderWord::fast_locked_byte),
        [unlocked] "r"(0U)
      : "cc", "memory"
      : slow);
  return true;
slow:  // The object is not on top, or it is inflated. Its entry, the only proof of ownership, is still there.
  return false;
}

FASTLOCK_INLINE void spin_pause() { asm volatile("pause"); }

}  // namespace fastlock_internal
