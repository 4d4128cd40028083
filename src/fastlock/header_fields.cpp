// The identity hash and the payload: the bits of a header that are not its lock state.
#include <stdexcept>
#include <string>

#include <fastlock/internal/entry_points.hpp>

#include "legacy/stack_locking.hpp"
#include "mix.hpp"
#include "monitor_access.hpp"
#include "settings.hpp"
#include "thread/thread_state.hpp"

namespace fastlock_internal {
namespace {

// Each thread draws from a sequence of its own, so hashing shares no cache line.
std::uint32_t next_hash() {
  const ThreadState* self = this_thread.state;
  const ThreadId thread = self != nullptr && self->is_fiber ? self->partner()->id : current_thread_id();
  for (;;) {
    const std::uint64_t draw = mix((thread << 32) + ++this_thread.hashes);
    if (const auto hash = static_cast<std::uint32_t>(draw) & HeaderWord::max_hash; hash != 0) return hash;
  }
}

// Replaces the header by change(header), whatever its lock state, and returns the new value.
template <class Change>
HeaderWord update(Word& word, Change change) {
  for (HeaderWord seen = word.load();;) {
    if (seen.is_displaced()) {
      // The owner puts the slot's value back without a lock, so a slot never changes.
      MonitorAccess(word).inflate_if_displaced(&Inflations::header_write);
      seen = word.load();
      // Scenario: first_hash_race, hash_races_lock.
    } else if (const HeaderWord wanted = change(seen); wanted == seen || word.cas_relaxed(seen, wanted)) {
      return wanted;
    }
  }
}

}  // namespace

HeaderWord read_displaced(Word& word) noexcept {
  for (HeaderWord seen = word.load();; seen = word.load()) {
    if (!seen.is_displaced()) return seen;
    const MonitorAccess access(word);
    if (const auto displaced = try_read_displaced(word)) return *displaced;
  }
}

std::uint32_t identity_hash_slow(Word& word) {
  verify_heavy(word);
  if (const std::uint32_t hash = read_displaced(word).hash(); hash != 0) return hash;
  const std::uint32_t fresh = next_hash();
  return update(word, [&](HeaderWord seen) { return seen.hash() != 0 ? seen : seen.with_hash(fresh); }).hash();
}

void write_payload(Word& word, std::uint32_t payload) {
  verify_heavy(word);
  update(word, [&](HeaderWord seen) { return seen.with_payload(payload); });
}

void reject_payload(std::uint32_t payload) {
  throw std::out_of_range("fastlock: payload " + std::to_string(payload) +
                          " does not fit in 25 bits; valid values: 0 to " + std::to_string(HeaderWord::max_payload));
}

}  // namespace fastlock_internal
