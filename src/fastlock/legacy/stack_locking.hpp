// Mode::legacy: a Guard swaps its own address into the header, and keeps the header meanwhile.
#pragma once

#include <optional>

#include <fastlock/internal/header_word.hpp>

#include "thread/thread_state.hpp"

namespace fastlock_internal {

// Succeeds if the header is unlocked, or stack-locked by the caller.
bool try_stack_lock(Word& word, StackSlot& slot, ThreadState& self);

// Succeeds for the caller's newest Guard, unless the header has been inflated or pinned.
bool try_stack_unlock(Word& word, const StackSlot& slot, ThreadState& self);

// These need the object's bucket lock. Both fail if the header is not displaced.
std::optional<HeaderWord> try_read_displaced(Word& word);
bool try_inflate_displaced(Word& word);

}  // namespace fastlock_internal
