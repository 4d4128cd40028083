// The compare-and-swap for all of the library's C++ that needs one to acquire or release, in any port.
//
// GCC 12 for RISC-V compiles compare_exchange wrongly. It drops a release, and it puts an acquire on the sc alone,
// where the ISA manual promises no ordering. So there the loop is written out. tests/atomics_test.sh reads the result.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <type_traits>

#include <fastlock/internal/attributes.h>
#include <fastlock/internal/tsan.hpp>

namespace fastlock_internal {

// As compare_exchange_strong(), except that only a CAS that succeeds is sure to order anything.
template <std::memory_order Order, class Value>
FASTLOCK_INLINE bool cas(std::atomic<Value>& place, Value& expected, std::type_identity_t<Value> wanted) {
  static_assert(Order != std::memory_order_seq_cst && Order != std::memory_order_consume);
#if defined(__riscv_atomic) && !defined(FASTLOCK_UNDER_TSAN)
  if constexpr (Order != std::memory_order_relaxed && sizeof place <= sizeof(long)) {
    // Signed, because lr.w extends the sign of what it loads.
    using Bits = std::conditional_t<sizeof place == 8, std::int64_t, std::int32_t>;
    constexpr int width = sizeof place == 8 ? 3 : 2;
    constexpr int lr = Order == std::memory_order_release ? 0b00010'00 : 0b00010'10;  // lr or lr.aq
    constexpr int sc = Order == std::memory_order_acquire ? 0b00011'00 : 0b00011'01;  // sc or sc.rl
    const long before = std::bit_cast<Bits>(expected);
    long seen;
    long failed;
    // An operand cannot be part of a mnemonic, hence .insn. audit(wrapper)
    asm volatile(
        ".Lretry%=:\n"
        "  .insn r 0x2f, %[width], %[lr], %[seen], %[place], zero\n"  // audit(wrapper)
        "  bne %[seen], %[before], .Ldone%=\n"
        "  .insn r 0x2f, %[width], %[sc], %[failed], %[place], %[wanted]\n"  // audit(wrapper)
        "  bnez %[failed], .Lretry%=\n"
        ".Ldone%=:\n"
        : [seen] "=&r"(seen), [failed] "=&r"(failed)
        :
        [place] "r"(&place), [before] "r"(before), [wanted] "r"(wanted), [width] "n"(width), [lr] "n"(lr), [sc] "n"(sc)
        : "memory");
    expected = std::bit_cast<Value>(static_cast<Bits>(seen));
    return seen == before;
  }
#endif
  return place.compare_exchange_strong(expected, wanted, Order);  // audit(wrapper)
}

}  // namespace fastlock_internal
