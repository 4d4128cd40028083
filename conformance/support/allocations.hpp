// Watches operator new, which the test program replaces, and makes it fail on demand.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/callback.hpp"

namespace conformance {

// By the calling thread.
std::size_t allocations_during(const Callback<void()>& body);

// By all threads.
std::int64_t live_bytes();

// Whether the body throws std::bad_alloc, when the calling thread's allocations fail after the first `allowed`.
bool runs_out_of_memory(const Callback<void()>& body, std::size_t allowed = 0);

}  // namespace conformance
