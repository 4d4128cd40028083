// The workloads in which a thread holds many monitors at once.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <latch>
#include <thread>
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

// The threads share nothing but the side table. Between them they hold up to 4,096 objects, nearly all inflated.
inline void inflated(benchmark::State& state, const Parameters& parameters) {
  for ([[maybe_unused]] auto iteration : state) {
    std::atomic<bool> is_over = false;
    std::atomic<std::uint64_t> pairs = 0;
    std::latch holding(static_cast<std::ptrdiff_t>(parameters.count) + 1);
    std::vector<std::jthread> threads(parameters.count);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        std::vector<fastlock::Header> headers(4096 / parameters.count);
        for (fastlock::Header& header : headers) header.lock();
        holding.arrive_and_wait();
        std::uint64_t turns = 0;
        for (; !is_over.load(std::memory_order_relaxed); ++turns) {
          fastlock::Header& oldest = headers[turns % headers.size()];
          oldest.unlock();
          oldest.lock();
        }
        pairs += turns;
        for (fastlock::Header& header : headers) header.unlock();
      });
    }
    holding.arrive_and_wait();
    const double cpu_before = cpu_seconds();
    std::this_thread::sleep_for(std::chrono::duration<double>(parameters.seconds));
    is_over = true;
    const double cpu = cpu_seconds() - cpu_before;
    threads.clear();
    state.counters["ns"] = cpu * 1e9 / static_cast<double>(pairs);
  }
}

}  // namespace bench
