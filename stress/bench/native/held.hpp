// The workload in which one thread holds many monitors at once.
#pragma once

#include <chrono>
#include <vector>

#include <fastlock/fastlock.hpp>

#include "process.hpp"
#include "workload.hpp"

namespace bench {

// It runs once in a process, so the time and the memory include the growth of the library's tables.
inline void held(benchmark::State& state, const Parameters& parameters) {
  using Clock = std::chrono::steady_clock;
  std::vector<fastlock::Header> headers(parameters.count);
  for (fastlock::Header& header : headers) header.set_payload(1);  // Makes its page resident.

  for ([[maybe_unused]] auto iteration : state) {
    const double bytes_before = resident_bytes();
    const auto start = Clock::now();
    for (fastlock::Header& header : headers) header.lock();
    const auto all_locked = Clock::now();

    const auto monitors = static_cast<double>(fastlock::stats().live_monitors);
    state.counters["bytes_per_monitor"] = (resident_bytes() - bytes_before) / monitors;

    const auto resumed = Clock::now();
    for (fastlock::Header& header : headers) header.unlock();
    const std::chrono::duration<double, std::nano> spent = (all_locked - start) + (Clock::now() - resumed);
    state.counters["ns"] = spent.count() / static_cast<double>(headers.size());
  }
}

}  // namespace bench
