// The library's side of the contract for generated code.
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include <fastlock/jit.h>
#include <fastlock/header.hpp>

#include "c/c_status.hpp"

namespace fastlock_internal {
namespace {

// The portable port shares the layout and the protocol, so a library built with it serves these CPUs too.
#if defined(__LP64__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && \
    (defined(__x86_64__) || defined(__aarch64__) || (defined(__riscv) && defined(__riscv_atomic)))

// Whoever has to change one of these must raise FASTLOCK_JIT_VERSION.
static_assert(FASTLOCK_JIT_ROOM_OFFSET == offsetof(LockStack, room) && sizeof(LockStack::room) == 8);
static_assert(FASTLOCK_JIT_ENTRIES_OFFSET == offsetof(LockStack, entries));
static_assert(FASTLOCK_JIT_CAPACITY == LockStack::capacity &&
              sizeof(LockStack::entries) == (FASTLOCK_JIT_CAPACITY + 1) * sizeof(std::uint64_t));
static_assert(HeaderWord::lock_byte_mask == 0xff && sizeof(Word) == sizeof(fastlock_header));
static_assert(FASTLOCK_JIT_UNLOCKED == HeaderWord().fast_locked().unlocked().bits());
static_assert(FASTLOCK_JIT_FAST_LOCKED == HeaderWord().fast_locked().bits());

// Initial-exec storage is at one distance from every thread's pointer, even in a library that dlopen() has loaded.
std::int64_t lock_stack_from_thread_pointer() {
  return reinterpret_cast<std::intptr_t>(&lock_stack) - reinterpret_cast<std::intptr_t>(__builtin_thread_pointer());
}

#else

std::int64_t lock_stack_from_thread_pointer() {
  throw std::runtime_error(
      "fastlock: there is no contract for generated code on this CPU, only on little-endian 64-bit x86_64, aarch64 and "
      "riscv64; call fastlock_lock() and fastlock_unlock() instead");
}

#endif

Word& word_from_generated_code(fastlock_header* header) { return reinterpret_cast<Word&>(non_null(header, "header")); }

}  // namespace
}  // namespace fastlock_internal

fastlock_status fastlock_jit_init(std::uint32_t version, std::int64_t* lock_stack_offset) noexcept {
  using namespace fastlock_internal;
  return with_status([&] {
    if (version != FASTLOCK_JIT_VERSION) {
      throw std::invalid_argument("fastlock: the code generator follows version " + std::to_string(version) +
                                  " of the contract, but this library has version " +
                                  std::to_string(FASTLOCK_JIT_VERSION));
    }
    non_null(lock_stack_offset, "lock_stack_offset") = lock_stack_from_thread_pointer();
  });
}

fastlock_status fastlock_jit_lock_slow(fastlock_header* header) noexcept {
  using namespace fastlock_internal;
  return with_status([&] { lock_slow(word_from_generated_code(header), Deadline::never()); });
}

fastlock_status fastlock_jit_try_lock_slow(fastlock_header* header) noexcept {
  using namespace fastlock_internal;
  return with_status(
      [&] { return lock_slow(word_from_generated_code(header), Deadline::immediate()) ? FASTLOCK_OK : FASTLOCK_BUSY; });
}

fastlock_status fastlock_jit_unlock_slow(fastlock_header* header) noexcept {
  using namespace fastlock_internal;
  return with_status([&] { unlock_slow(word_from_generated_code(header)); });
}
