// Takes ordinary loads and stores straight from translated code, through the linker's --wrap=helper_*_mmu_ARCH.
//
// Unicorn's own helpers look up a TLB entry, a region and two lists of hooks, though all of memory is one region with
// one listener. What is misaligned, has a tag or lies outside the address space still goes to them. A shared Unicorn
// has none of the real functions, calls none of these, and is just slower.
#include <cstring>

#include "explorer/machine/cpu/unicorn_cpu.hpp"

namespace fastlock::explorer {

struct Cpu::DirectAccess {
  // The low 4 bits of `operation` are an index of the MMU. Then come the size, sign and byte order, and then any demand
  // for alignment.
  template <typename Value>
  static bool is_ordinary(Address address, std::uint32_t operation) {
    return address % sizeof(Value) == 0 && address < limits::address_space && operation >> 8 == 0;
  }

  template <typename Value>
  static std::uint64_t load(Address address) {
    Cpu& cpu = *running;
    cpu.announcers_.load(nullptr, 0, address, sizeof(Value), 0, &cpu);
    Value value = 0;
    std::memcpy(&value, cpu.memory_ + address, sizeof value);
    return value;
  }

  template <typename Value>
  static void store(Address address, Value value) {
    running->announcers_.store(nullptr, 0, address, sizeof value, static_cast<std::int64_t>(value), running);
  }
};

}  // namespace fastlock::explorer

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
#define FASTLOCK_WRAP_LOAD(Value, helper)                                                                             \
  [[gnu::weak]] std::uint64_t __real_##helper(void*, std::uint64_t, std::uint32_t, std::uintptr_t);                   \
  std::uint64_t __wrap_##helper(void* state, std::uint64_t address, std::uint32_t operation, std::uintptr_t caller) { \
    if (Direct::is_ordinary<Value>(address, operation)) return Direct::load<Value>(address);                          \
    return __real_##helper(state, address, operation, caller);                                                        \
  }
#define FASTLOCK_WRAP(Value, load_helper, store_helper)                                                 \
  FASTLOCK_WRAP_LOAD(Value, load_helper)                                                                \
  [[gnu::weak]] void __real_##store_helper(void*, std::uint64_t, Value, std::uint32_t, std::uintptr_t); \
  void __wrap_##store_helper(void* state, std::uint64_t address, Value value, std::uint32_t operation,  \
                             std::uintptr_t caller) {                                                   \
    if (Direct::is_ordinary<Value>(address, operation)) {                                               \
      Direct::store(address, value);                                                                    \
    } else {                                                                                            \
      __real_##store_helper(state, address, value, operation, caller);                                  \
    }                                                                                                   \
  }
// Unicorn makes a misaligned store with its helper for one byte. lld would wrap that call too, and announce each byte.
#define FASTLOCK_WRAP_EACH_SIZE(cpu)                                              \
  FASTLOCK_WRAP_LOAD(std::uint8_t, helper_ret_ldub_mmu_##cpu)                     \
  FASTLOCK_WRAP(std::uint16_t, helper_le_lduw_mmu_##cpu, helper_le_stw_mmu_##cpu) \
  FASTLOCK_WRAP(std::uint32_t, helper_le_ldul_mmu_##cpu, helper_le_stl_mmu_##cpu) \
  FASTLOCK_WRAP(std::uint64_t, helper_le_ldq_mmu_##cpu, helper_le_stq_mmu_##cpu)

namespace {
using Direct = fastlock::explorer::Cpu::DirectAccess;
}

extern "C" {
FASTLOCK_WRAP_EACH_SIZE(x86_64)
FASTLOCK_WRAP_EACH_SIZE(aarch64)
FASTLOCK_WRAP_EACH_SIZE(riscv64)
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
