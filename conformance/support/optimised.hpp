// Uses of the inline fast path that are compiled with optimisation, where a wrong asm constraint shows.
#pragma once

#include <cstdint>
#include <span>

#include <fastlock/fastlock.hpp>

#include "support/callback.hpp"

namespace conformance::optimised {

// Locks each in turn, calls `inside`, and unlocks them in reverse.
void hold_all(std::span<fastlock::Header* const> headers, const Callback<void()>& inside);

// A sum of more live values than there are registers, worked out between locks and unlocks of both headers.
std::uint64_t churn(fastlock::Header& outer, fastlock::Header& inner, std::uint64_t seed);
std::uint64_t churn_without_locks(std::uint64_t seed);

// Reads `value` under the lock until it is `wanted`, which never ends if the compiler keeps it in a register.
void poll_until(fastlock::Header& header, const int& value, int wanted);

// In any mode.
void inflate_and_release_each(std::span<fastlock::Header> headers);

}  // namespace conformance::optimised
