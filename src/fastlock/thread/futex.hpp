// The futex system calls. Neither changes errno.
#pragma once

#include <atomic>
#include <cstdint>

#include <fastlock/internal/deadline.hpp>

namespace fastlock_internal {

using Futex = std::atomic<std::uint32_t>;

// Sleeps while the futex holds `expected`, up to the deadline. It may also return for no reason.
void futex_wait(Futex& futex, std::uint32_t expected, Deadline deadline);
void futex_wake_one(Futex& futex);

}  // namespace fastlock_internal
