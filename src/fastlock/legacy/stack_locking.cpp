#include "legacy/stack_locking.hpp"

namespace fastlock_internal {
namespace {

// No displaced header looks like this. In a slot it marks a re-entry. In a header it means that a thread with the
// bucket lock is reading the slot: the owner's CAS fails, and it waits for that lock, which keeps its Guard alive.
HeaderWord mark() { return HeaderWord::displaced_to(nullptr); }

// Reads the displaced header, and leaves replace(pointer, displaced) in the word.
template <class Replace>
std::optional<HeaderWord> with_pinned_slot(Word& word, Replace replace) {
  HeaderWord pointer = word.load();
  do {
    if (!pointer.is_displaced()) return std::nullopt;
    // Acquires from the CAS in try_stack_lock(), or the slot may read as it was before. Scenario:
    // payload_races_guard_reuse. audit(acquire): C++ needs it, but these CPUs order a load after the one that gave its
    // address.
  } while (!word.cas_acquire(pointer, mark()));
  const HeaderWord displaced = HeaderWord::from_bits(pointer.slot()->displaced);
  // Releases to the CAS in try_stack_unlock(), or the owner may reuse the slot before it has been read.
  // Scenario: payload_races_guard_reuse.
  word.store_release(replace(pointer, displaced));
  return displaced;
}

}  // namespace

bool try_stack_lock(Word& word, StackSlot& slot, ThreadState& self) {
  self.guards.reserve(thread_registry.lock);
  HeaderWord seen = word.load();
  while (seen.state() == fastlock::State::unlocked) {
    slot.displaced = seen.bits();
    // Acquires from the last unlock, and releases the slot to with_pinned_slot().
    // Scenario: guarded_increment, payload_races_guard_reuse.
    if (word.cas_acquire_release(seen, HeaderWord::displaced_to(&slot))) {
      self.guards.push(word, slot);
      return true;
    }
  }
  if (!seen.is_displaced() || !self.guards.contains(word)) return false;
  slot.displaced = mark().bits();
  self.guards.push(word, slot);
  return true;
}

bool try_stack_unlock(Word& word, const StackSlot& slot, ThreadState& self) {
  if (self.guards.newest_slot() != &slot) return false;
  const HeaderWord displaced = HeaderWord::from_bits(slot.displaced);
  HeaderWord expected = HeaderWord::displaced_to(&slot);
  // Releases to the next lock, and acquires from with_pinned_slot(). Scenario: guarded_increment.
  // audit(acquire): C++ needs it before the slot is reused, but on these CPUs no store passes a branch.
  if (displaced != mark() && !word.cas_acquire_release(expected, displaced)) return false;
  self.guards.pop();
  return true;
}

std::optional<HeaderWord> try_read_displaced(Word& word) {
  return with_pinned_slot(word, [](HeaderWord pointer, HeaderWord) { return pointer; });
}

bool try_inflate_displaced(Word& word) {
  return with_pinned_slot(word, [](HeaderWord, HeaderWord displaced) { return displaced.inflated(); }).has_value();
}

}  // namespace fastlock_internal
