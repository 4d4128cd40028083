// The C interface to headers and guards.
#include <chrono>
#include <cstdint>
#include <new>
#include <stdexcept>

#include <fastlock/fastlock.h>
#include <fastlock/header.hpp>

#include "c/c_status.hpp"

namespace {

using fastlock::Header;
using namespace fastlock_internal;

static_assert(sizeof(fastlock_header) == sizeof(Header) && alignof(fastlock_header) == alignof(Header));
static_assert(FASTLOCK_MAX_PAYLOAD == HeaderWord::max_payload);
static_assert(FASTLOCK_UNLOCKED == static_cast<int>(fastlock::State::unlocked) &&
              FASTLOCK_FAST_LOCKED == static_cast<int>(fastlock::State::fast_locked) &&
              FASTLOCK_STACK_LOCKED == static_cast<int>(fastlock::State::stack_locked) &&
              FASTLOCK_INFLATED == static_cast<int>(fastlock::State::inflated));

struct GuardRecord {
  Word* word;  // Null unless the guard has been entered.
  StackSlot slot;
};
static_assert(sizeof(GuardRecord) <= sizeof(fastlock_guard) && alignof(GuardRecord) <= alignof(fastlock_guard));

Word& word_of(fastlock_header* header) { return reinterpret_cast<Word&>(non_null(header, "header")); }
Header& header_of(fastlock_header* header) { return reinterpret_cast<Header&>(word_of(header)); }

// The caller may be built with ThreadSanitizer although this file is not, so these always tell it.
FASTLOCK_INLINE bool lock_fast(Word& word) {
  if (!try_fast_lock(word)) return false;
  tsan_acquire(&word);
  return true;
}

FASTLOCK_INLINE bool unlock_fast(Word& word) {
  tsan_release(&word);
  return try_fast_unlock(word);
}

Deadline deadline_after(std::int64_t timeout) { return Deadline::after(std::chrono::nanoseconds(timeout)); }

Deadline deadline_at(fastlock_clock clock, std::int64_t time) {
  using std::chrono::nanoseconds, std::chrono::time_point;
  switch (clock) {
    case FASTLOCK_CLOCK_MONOTONIC:
      return Deadline::at(time_point<std::chrono::steady_clock, nanoseconds>(nanoseconds(time)));
    case FASTLOCK_CLOCK_REALTIME:
      return Deadline::at(time_point<std::chrono::system_clock, nanoseconds>(nanoseconds(time)));
  }
  throw std::invalid_argument("fastlock: the clock must be FASTLOCK_CLOCK_MONOTONIC or FASTLOCK_CLOCK_REALTIME");
}

template <class MakeDeadline>
FASTLOCK_INLINE fastlock_status lock(fastlock_header* header, fastlock_status failure, MakeDeadline deadline) {
  return with_status([&] {
    Word& word = word_of(header);
    return lock_fast(word) || lock_slow(word, deadline()) ? FASTLOCK_OK : failure;
  });
}

fastlock_status wait(fastlock_header* header, Deadline deadline) {
  return wait_for_notification(word_of(header), deadline) ? FASTLOCK_OK : FASTLOCK_TIMED_OUT;
}

// The usual case has no frame and stores nothing, since each store before an atomic instruction delays it.
FASTLOCK_INLINE bool needs_no_frame(const fastlock_header* header) {
  return header != nullptr && __tsan_acquire == nullptr;
}

[[gnu::noinline]] fastlock_status lock_in_frame(fastlock_header* header, bool has_tried) noexcept {
  if (!has_tried) return lock(header, FASTLOCK_TIMED_OUT, Deadline::never);
  return with_status([&] { lock_slow(word_of(header), Deadline::never()); });
}

[[gnu::noinline]] fastlock_status unlock_in_frame(fastlock_header* header) noexcept {
  return with_status([&] {
    Word& word = word_of(header);
    if (!unlock_fast(word)) unlock_slow(word);
  });
}

}  // namespace

fastlock_status fastlock_init(fastlock_header* header, uint32_t payload) noexcept {
  return with_status([&] { new (&non_null(header, "header")) Header(payload); });
}

fastlock_status fastlock_lock(fastlock_header* header) noexcept {
  if (!needs_no_frame(header)) [[unlikely]]
    return lock_in_frame(header, false);
  return try_fast_lock(reinterpret_cast<Word&>(*header)) ? FASTLOCK_OK : lock_in_frame(header, true);
}

fastlock_status fastlock_try_lock(fastlock_header* header) noexcept {
  return lock(header, FASTLOCK_BUSY, Deadline::immediate);
}

fastlock_status fastlock_try_lock_for(fastlock_header* header, int64_t timeout) noexcept {
  return lock(header, FASTLOCK_TIMED_OUT, [&] { return deadline_after(timeout); });
}

fastlock_status fastlock_try_lock_until(fastlock_header* header, fastlock_clock clock, int64_t deadline) noexcept {
  return with_status([&] {
    const Deadline until = deadline_at(clock, deadline);  // A bad clock is an error even if the lock is free.
    return lock(header, FASTLOCK_TIMED_OUT, [&] { return until; });
  });
}

fastlock_status fastlock_unlock(fastlock_header* header) noexcept {
  if (needs_no_frame(header) && try_fast_unlock(reinterpret_cast<Word&>(*header))) [[likely]]
    return FASTLOCK_OK;
  return unlock_in_frame(header);
}

fastlock_status fastlock_wait(fastlock_header* header) noexcept {
  return with_status([&] { return wait(header, Deadline::never()); });
}

fastlock_status fastlock_wait_for(fastlock_header* header, int64_t timeout) noexcept {
  return with_status([&] { return wait(header, deadline_after(timeout)); });
}

fastlock_status fastlock_wait_until(fastlock_header* header, fastlock_clock clock, int64_t deadline) noexcept {
  return with_status([&] { return wait(header, deadline_at(clock, deadline)); });
}

fastlock_status fastlock_notify_one(fastlock_header* header) noexcept {
  return with_status([&] { header_of(header).notify_one(); });
}

fastlock_status fastlock_notify_all(fastlock_header* header) noexcept {
  return with_status([&] { header_of(header).notify_all(); });
}

fastlock_status fastlock_identity_hash(fastlock_header* header, uint32_t* hash) noexcept {
  return with_status([&] {
    uint32_t& result = non_null(hash, "hash");
    result = header_of(header).identity_hash();
  });
}

uint32_t fastlock_payload(const fastlock_header* header) noexcept {
  return reinterpret_cast<const Header*>(header)->payload();
}

fastlock_status fastlock_set_payload(fastlock_header* header, uint32_t payload) noexcept {
  return with_status([&] { header_of(header).set_payload(payload); });
}

size_t fastlock_hold_count(const fastlock_header* header) noexcept {
  return reinterpret_cast<const Header*>(header)->hold_count();
}

fastlock_state fastlock_header_state(const fastlock_header* header) noexcept {
  return static_cast<fastlock_state>(reinterpret_cast<const Header*>(header)->state());
}

fastlock_status fastlock_guard_enter(fastlock_guard* guard, fastlock_header* header) noexcept {
  return with_status([&] {
    auto* record = new (&non_null(guard, "guard")) GuardRecord{};
    Word& word = word_of(header);
    if (!lock_fast(word)) guard_lock_slow(word, record->slot);
    record->word = &word;
  });
}

fastlock_status fastlock_guard_exit(fastlock_guard* guard) noexcept {
  return with_status([&] {
    auto& record = reinterpret_cast<GuardRecord&>(non_null(guard, "guard"));
    if (record.word == nullptr) throw fastlock::IllegalMonitorState("fastlock: exit of a guard that is not entered");
    if (!unlock_fast(*record.word)) guard_unlock_slow(*record.word, record.slot);
    record.word = nullptr;
  });
}
