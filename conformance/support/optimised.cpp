#include "support/optimised.hpp"

#include <array>
#include <cstddef>
#include <utility>

#include "support/mode.hpp"

#ifndef __OPTIMIZE__
#error "This file tests nothing unless it is optimised."
#endif

namespace conformance::optimised {
namespace {

using fastlock::Header;

struct NoLock {
  void lock() {}
  void unlock() {}
};

template <class Lock>
std::uint64_t churn_with(Lock& outer, Lock& inner, std::uint64_t seed) {
  // A fold, and not a loop, so that each value is a variable that the compiler wants in a register.
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    std::array<std::uint64_t, sizeof...(Index)> values{(seed + Index)...};
    const auto stir = [&]() __attribute__((always_inline)) {
      ((std::get<Index>(values) += std::get<(Index + 1) % sizeof...(Index)>(values) >> 1), ...);
    };
    for (int round = 0; round < 50; ++round) {
      outer.lock();
      stir();
      inner.lock();
      // The carry flag is live here if the compiler believes that the asm leaves it alone.
      const bool less = values[0] < values[1];
      inner.lock();
      inner.unlock();
      values[2] += less ? 3 : 5;
      inner.unlock();
      stir();
      outer.unlock();
    }
    return (std::get<Index>(values) ^ ...);
  }(std::make_index_sequence<32>());
}

}  // namespace

void hold_all(std::span<Header* const> headers, const Callback<void()>& inside) {
  for (Header* header : headers) header->lock();
  inside();
  for (std::size_t index = headers.size(); index-- > 0;) headers[index]->unlock();
}

std::uint64_t churn(Header& outer, Header& inner, std::uint64_t seed) { return churn_with(outer, inner, seed); }

std::uint64_t churn_without_locks(std::uint64_t seed) {
  NoLock none;
  return churn_with(none, none, seed);
}

void poll_until(Header& header, const int& value, int wanted) {
  for (bool done = false; !done;) {
    header.lock();
    done = value == wanted;
    header.unlock();
  }
}

void inflate_and_release_each(std::span<Header> headers) {
  const bool needs_reentry = mode() == fastlock::Mode::lightweight;
  Header between;
  for (Header& header : headers) {
    header.lock();
    if (needs_reentry) {
      const fastlock::Guard newer(between);
      const fastlock::Guard again(header);
    }
    header.unlock();
  }
}

}  // namespace conformance::optimised
