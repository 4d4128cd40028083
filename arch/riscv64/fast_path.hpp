// The fast path for RISC-V: lr/sc on the whole word, since rv64gc has no CAS on a byte.
#pragma once

#include <cstdint>

#include <fastlock/internal/lock_stack.hpp>

namespace fastlock_internal {

inline constexpr char port_name[] = "riscv64";

// From the thread pointer. It is the same in every thread, so the compiler may keep it.
FASTLOCK_INLINE std::uint64_t lock_stack_offset() {
  std::uint64_t offset;
  asm("la.tls.ie %[offset], " FASTLOCK_LOCK_STACK_SYMBOL : [offset] "=r"(offset));
  return offset;
}

FASTLOCK_INLINE LockStack* own_lock_stack() {
  LockStack* stack;
  asm volatile("add %[stack], %[offset], tp" : [stack] "=r"(stack) : [offset] "r"(lock_stack_offset()) : "memory");
  return stack;
}

FASTLOCK_INLINE bool try_fast_lock(Word& word) {
  std::uint64_t room;
  std::uint64_t slot;
  std::uint64_t seen;
  std::uint64_t test;
  asm volatile goto(
      ".Lcheck_room%=:\n"
      "  ld %[room], 0(%[stack])\n"
      "  beqz %[room], %l[slow]\n"
      ".Lcheck_reentry%=:\n"
      "  slli %[slot], %[room], 3\n"
      "  add %[slot], %[slot], %[stack]\n"
      "  ld %[seen], 8(%[slot])\n"
      "  beq %[seen], %[word], .Lpush%=\n"
      ".Lcas_lock_byte%=:\n"
      // Acquires from the CAS in try_fast_unlock(), or the new owner reads stale data. Scenario: guarded_increment.
      "  lr.d.aq %[seen], (%[word])\n"
      "  andi %[test], %[seen], %[mask]\n"
      "  bnez %[test], %l[slow]\n"
      "  ori %[seen], %[seen], %[locked]\n"
      "  sc.d %[test], %[seen], (%[word])\n"
      "  bnez %[test], .Lcas_lock_byte%=\n"
      ".Lpush%=:\n"  // This thread holds the lock.
      "  sd %[word], 0(%[slot])\n"
      "  addi %[room], %[room], -1\n"
      "  sd %[room], 0(%[stack])\n"
      : [room] "=&r"(room), [slot] "=&r"(slot), [seen] "=&r"(seen), [test] "=&r"(test)
      : [stack] "r"(own_lock_stack()), [word] "r"(&word), [locked] "n"(HeaderWord::fast_locked_byte),
        [mask] "n"(HeaderWord::lock_byte_mask)
      : "memory"
      : slow);
  return true;
slow:  // The stack is full or closed, or the lock byte is not 0.
  return false;
}

FASTLOCK_INLINE bool try_fast_unlock(Word& word) {
  std::uint64_t room;
  std::uint64_t slot;
  std::uint64_t seen;
  std::uint64_t test;
  asm volatile goto(
      ".Lcheck_top%=:\n"
      "  ld %[room], 0(%[stack])\n"
      "  slli %[slot], %[room], 3\n"
      "  add %[slot], %[slot], %[stack]\n"
      "  ld %[seen], 8(%[slot])\n"
      "  bne %[seen], %[word], %l[slow]\n"
      ".Lcheck_reentry%=:\n"
      "  ld %[seen], 16(%[slot])\n"
      "  beq %[seen], %[word], .Lpop%=\n"
      ".Lcas_lock_byte%=:\n"
      "  lr.d %[seen], (%[word])\n"
      "  xori %[seen], %[seen], %[locked]\n"
      "  andi %[test], %[seen], %[mask]\n"
      "  bnez %[test], %l[slow]\n"
      // Releases to the CAS in try_fast_lock(). A plain store would erase an inflation. Scenario: guarded_increment.
      "  sc.d.rl %[test], %[seen], (%[word])\n"
      "  bnez %[test], .Lcas_lock_byte%=\n"
      ".Lpop%=:\n"  // The hold is gone, and the object may be too.
      "  addi %[room], %[room], 1\n"
      "  sd %[room], 0(%[stack])\n"
      : [room] "=&r"(room), [slot] "=&r"(slot), [seen] "=&r"(seen), [test] "=&r"(test)
      : [stack] "r"(own_lock_stack()), [word] "r"(&word), [locked] "n"(HeaderWord::fast_locked_byte),
        [mask] "n"(HeaderWord::lock_byte_mask)
      : "memory"
      : slow);
  return true;
slow:  // The object is not on top, or it is inflated. Its entry, the only proof of ownership, is still there.
  return false;
}

// Zihintpause's `pause`, spelt so that any assembler takes it. Other CPUs read it as a fence that orders nothing.
FASTLOCK_INLINE void spin_pause() { asm volatile(".4byte 0x0100000f"); }

}  // namespace fastlock_internal
