// The value of a header word.
//
// lock byte   State          bits 8-63              the owner is recorded in
// 0           unlocked       payload, hash          -
// 1           fast_locked    payload, hash          the holder's lock stack
// 2           inflated       payload, hash          a monitor in the side table
// ......11    stack_locked   rest of an address     the holder's guard list (Mode::legacy only)
#pragma once

#include <atomic>
#include <cstdint>

#include "../state.hpp"
#include "fastlock_cas.hpp"

namespace fastlock_internal {

// The part of a Guard that holds a displaced header.
struct alignas(8) StackSlot {
  std::uint64_t displaced;
};

class HeaderWord {
 public:
  static constexpr std::uint64_t lock_byte_mask = 0xff;
  static constexpr std::uint8_t fast_locked_byte = 1;
  static constexpr std::uint32_t max_payload = (1U << 25) - 1;
  static constexpr std::uint32_t max_hash = (1U << 31) - 1;

  constexpr HeaderWord() = default;

  static HeaderWord displaced_to(const StackSlot* slot) {
    return HeaderWord(reinterpret_cast<std::uintptr_t>(slot) | stack_locked_tag);
  }

  constexpr std::uint64_t bits() const { return bits_; }
  static constexpr HeaderWord from_bits(std::uint64_t bits) { return HeaderWord(bits); }

  constexpr fastlock::State state() const {
    switch (bits_ & tag_mask) {
      case 0:
        return fastlock::State::unlocked;
      case fast_locked_byte:
        return fastlock::State::fast_locked;
      case inflated_byte:
        return fastlock::State::inflated;
      default:
        return fastlock::State::stack_locked;
    }
  }
  constexpr bool is_displaced() const { return (bits_ & tag_mask) == stack_locked_tag; }

  // Only for a displaced header.
  const StackSlot* slot() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the word is an address.
    return reinterpret_cast<const StackSlot*>(static_cast<std::uintptr_t>(bits_ & ~tag_mask));
  }

  // The rest is only for a header that is not displaced.
  constexpr std::uint32_t payload() const { return static_cast<std::uint32_t>(bits_ >> payload_shift) & max_payload; }
  constexpr std::uint32_t hash() const { return static_cast<std::uint32_t>(bits_ >> hash_shift); }

  constexpr HeaderWord with_payload(std::uint32_t payload) const { return with(max_payload, payload_shift, payload); }
  constexpr HeaderWord with_hash(std::uint32_t hash) const { return with(max_hash, hash_shift, hash); }
  constexpr HeaderWord unlocked() const { return with(lock_byte_mask, 0, 0); }
  constexpr HeaderWord fast_locked() const { return with(lock_byte_mask, 0, fast_locked_byte); }
  constexpr HeaderWord inflated() const { return with(lock_byte_mask, 0, inflated_byte); }

  friend constexpr bool operator==(HeaderWord, HeaderWord) = default;

 private:
  static constexpr std::uint8_t inflated_byte = 2;
  static constexpr std::uint64_t stack_locked_tag = 3;
  static constexpr std::uint64_t tag_mask = 3;
  static constexpr int payload_shift = 8;
  static constexpr int hash_shift = 33;

  constexpr explicit HeaderWord(std::uint64_t bits) : bits_(bits) {}

  constexpr HeaderWord with(std::uint64_t mask, int shift, std::uint64_t value) const {
    return HeaderWord((bits_ & ~(mask << shift)) | (value << shift));
  }

  std::uint64_t bits_ = 0;
};

// The header word in memory. Its address stands for the object.
class alignas(8) Word {
 public:
  constexpr Word() = default;
  constexpr explicit Word(HeaderWord value) : bits_(value.bits()) {}

  HeaderWord load() const { return HeaderWord::from_bits(bits_.load(std::memory_order_relaxed)); }

  // A CAS that fails leaves the value that it found in `seen`. Their callers choose the order, so `fastlock audit`
  // takes each call for a site of its own.
  bool cas_relaxed(HeaderWord& seen, HeaderWord wanted) {
    return cas<std::memory_order_relaxed>(seen, wanted);  // audit(wrapper)
  }
  bool cas_acquire(HeaderWord& seen, HeaderWord wanted) {
    return cas<std::memory_order_acquire>(seen, wanted);  // audit(wrapper)
  }
  bool cas_release(HeaderWord& seen, HeaderWord wanted) {
    return cas<std::memory_order_release>(seen, wanted);  // audit(wrapper)
  }
  bool cas_acquire_release(HeaderWord& seen, HeaderWord wanted) {
    return cas<std::memory_order_acq_rel>(seen, wanted);  // audit(wrapper)
  }

  void store_release(HeaderWord value) { bits_.store(value.bits(), std::memory_order_release); }  // audit(wrapper)
  void clear_lock_byte_release() {
    bits_.fetch_and(~HeaderWord::lock_byte_mask, std::memory_order_release);  // audit(wrapper)
  }

 private:
  template <std::memory_order Order>
  bool cas(HeaderWord& seen, HeaderWord wanted) {
    std::uint64_t expected = seen.bits();
    const bool won = fastlock_internal::cas<Order>(bits_, expected, wanted.bits());  // audit(wrapper)
    seen = HeaderWord::from_bits(expected);
    return won;
  }

  std::atomic<std::uint64_t> bits_{0};
};

}  // namespace fastlock_internal
