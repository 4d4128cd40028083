// What the inline members of Header and Guard call: the port's fast path, and the library's slow paths.
#pragma once

#include <cstddef>
#include <cstdint>

#include "attributes.h"
#include "deadline.hpp"
#include "fastlock_port.hpp"
#include "header_word.hpp"
#include "tsan.hpp"

namespace fastlock_internal {

FASTLOCK_INLINE bool lock_inline(Word& word) {
  if (!try_fast_lock(word)) [[unlikely]]
    return false;
#ifdef FASTLOCK_UNDER_TSAN
  tsan_acquire(&word);
#endif
  return true;
}

FASTLOCK_INLINE bool unlock_inline(Word& word) {
#ifdef FASTLOCK_UNDER_TSAN
  tsan_release(&word);
#endif
  if (!try_fast_unlock(word)) [[unlikely]]
    return false;
  return true;
}

// A call that takes a deadline may park, and a collector may then move the object: `word` is stale on return.
FASTLOCK_ENTRY bool lock_slow(Word& word, Deadline deadline);
FASTLOCK_ENTRY void unlock_slow(Word& word);
FASTLOCK_ENTRY void guard_lock_slow(Word& word, StackSlot& slot);
FASTLOCK_ENTRY void guard_unlock_slow(Word& word, StackSlot& slot);
FASTLOCK_ENTRY std::size_t count_holds(const Word& word) noexcept;

FASTLOCK_ENTRY void require_owner_to_wait(const Word& word);
FASTLOCK_ENTRY bool wait_for_notification(Word& word, Deadline deadline);  // False on a time-out.
FASTLOCK_ENTRY void notify(Word& word, bool all);

FASTLOCK_ENTRY HeaderWord read_displaced(Word& word) noexcept;
FASTLOCK_ENTRY std::uint32_t identity_hash_slow(Word& word);
FASTLOCK_ENTRY void write_payload(Word& word, std::uint32_t payload);
[[noreturn]] FASTLOCK_EXPORT void reject_payload(std::uint32_t payload);

constexpr std::uint32_t checked_payload(std::uint32_t payload) {
  if (payload > HeaderWord::max_payload) reject_payload(payload);
  return payload;
}

}  // namespace fastlock_internal
