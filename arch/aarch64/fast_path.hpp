// The fast path for AArch64: a CAS on the lock byte, by LSE where the CPU has it and by LL/SC elsewhere.
#pragma once

#include <cstdint>

#include <fastlock/internal/lock_stack.hpp>

namespace fastlock_internal {

inline constexpr char port_name[] = "aarch64";

#ifdef __ARM_FEATURE_ATOMICS
inline constexpr bool cpu_has_lse = true;
#else
// The flag that libgcc and compiler-rt set at start-up for their own atomics. Until then it selects LL/SC.
extern bool cpu_has_lse asm("__aarch64_have_lse_atomics") __attribute__((visibility("hidden")));
#endif

// From the thread pointer. It is the same in every thread, so the compiler may keep it.
FASTLOCK_INLINE std::uint64_t lock_stack_offset() {
  std::uint64_t offset;
  asm("  adrp %[offset], :gottprel:" FASTLOCK_LOCK_STACK_SYMBOL
      "\n"
      "  ldr %[offset], [%[offset], :gottprel_lo12:" FASTLOCK_LOCK_STACK_SYMBOL "]\n"
      : [offset] "=r"(offset));
  return offset;
}

FASTLOCK_INLINE LockStack* own_lock_stack() {
  LockStack* stack;
  asm volatile(
      "  mrs %[stack], tpidr_el0\n"
      "  add %[stack], %[stack], %[offset]\n"
      : [stack] "=&r"(stack)
      : [offset] "r"(lock_stack_offset())
      : "memory");
  return stack;
}

// Both fast paths leave through .Lslow, because the compiler may put `slow` beyond a conditional branch's reach.

FASTLOCK_INLINE bool try_fast_lock(Word& word) {
  std::uint64_t room;
  std::uint64_t slot;
  std::uint64_t seen;
  asm volatile goto(
      ".arch_extension lse\n"
      ".Lcheck_room%=:\n"
      "  ldr %[room], [%[stack]]\n"
      "  cbz %[room], .Lslow%=\n"
      ".Lcheck_reentry%=:\n"
      "  add %[slot], %[stack], %[room], lsl #3\n"
      "  ldr %[seen], [%[slot], #8]\n"
      "  cmp %[seen], %[word]\n"
      "  b.eq .Lpush%=\n"
      ".Lcas_lock_byte%=:\n"
      "  cbnz %w[lse], .Llse%=\n"
      ".Lllsc%=:\n"
      // Acquires from the CAS in try_fast_unlock(), or the new owner reads stale data. Scenario: guarded_increment.
      "  ldaxrb %w[seen], [%[word]]\n"
      "  cbnz %w[seen], .Lslow%=\n"
      "  stxrb %w[seen], %w[locked], [%[word]]\n"
      "  cbz %w[seen], .Lpush%=\n"
      "  b .Lllsc%=\n"
      ".Lslow%=:\n"
      "  b %l[slow]\n"
      ".Llse%=:\n"
      "  mov %w[seen], wzr\n"
      "  casab %w[seen], %w[locked], [%[word]]\n"  // Acquires, as ldaxrb does. Scenario: guarded_increment.
      "  cbnz %w[seen], .Lslow%=\n"
      ".Lpush%=:\n"  // This thread holds the lock.
      "  str %[word], [%[slot]]\n"
      "  sub %[room], %[room], #1\n"
      "  str %[room], [%[stack]]\n"
      : [room] "=&r"(room), [slot] "=&r"(slot), [seen] "=&r"(seen)
      : [stack] "r"(own_lock_stack()), [word] "r"(&word), [locked] "r"(std::uint32_t{HeaderWord::fast_locked_byte}),
        [lse] "r"(std::uint32_t{cpu_has_lse})
      : "cc", "memory"
      : slow);
  return true;
slow:  // The stack is full or closed, or the lock byte is not 0.
  return false;
}

FASTLOCK_INLINE bool try_fast_unlock(Word& word) {
  std::uint64_t room;
  std::uint64_t slot;
  std::uint64_t seen;
  asm volatile goto(
      ".arch_extension lse\n"
      ".Lcheck_top%=:\n"
      "  ldr %[room], [%[stack]]\n"
      "  add %[slot], %[stack], %[room], lsl #3\n"
      "  ldr %[seen], [%[slot], #8]\n"
      "  cmp %[seen], %[word]\n"
      "  b.ne .Lslow%=\n"
      ".Lcheck_reentry%=:\n"
      "  ldr %[seen], [%[slot], #16]\n"
      "  cmp %[seen], %[word]\n"
      "  b.eq .Lpop%=\n"
      ".Lcas_lock_byte%=:\n"
      "  cbnz %w[lse], .Llse%=\n"
      ".Lllsc%=:\n"
      "  ldxrb %w[seen], [%[word]]\n"
      "  cmp %w[seen], %[locked]\n"
      "  b.ne .Lslow%=\n"
      // Releases to the CAS in try_fast_lock(). A plain store would erase an inflation. Scenario: guarded_increment.
      "  stlxrb %w[seen], wzr, [%[word]]\n"
      "  cbz %w[seen], .Lpop%=\n"
      "  b .Lllsc%=\n"
      ".Lslow%=:\n"
      "  b %l[slow]\n"
      ".Llse%=:\n"
      "  mov %w[seen], %[locked]\n"
      "  caslb %w[seen], wzr, [%[word]]\n"  // Releases, as stlxrb does. Scenario: guarded_increment.
      "  cmp %w[seen], %[locked]\n"
      "  b.ne .Lslow%=\n"
      ".Lpop%=:\n"  // The hold is gone, and the object may be too.
      "  add %[room], %[room], #1\n"
      "  str %[room], [%[stack]]\n"
      : [room] "=&r"(room), [slot] "=&r"(slot), [seen] "=&r"(seen)
      : [stack] "r"(own_lock_stack()), [word] "r"(&word), [locked] "n"(HeaderWord::fast_locked_byte),
        [lse] "r"(std::uint32_t{cpu_has_lse})
      : "cc", "memory"
      : slow);
  return true;
slow:  // The object is not on top, or it is inflated. Its entry, the only proof of ownership, is still there.
  return false;
}

FASTLOCK_INLINE void spin_pause() { asm volatile("yield"); }

}  // namespace fastlock_internal
