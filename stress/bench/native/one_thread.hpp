// The workloads in which one thread locks and unlocks. An iteration is one pair.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <random>
#include <thread>
#include <vector>

#include <fastlock/fiber.hpp>

#include "process.hpp"
#include "workload.hpp"

namespace bench {

// Not inlined, so that the workloads that share it time the same machine code.
template <class Lock>
[[gnu::noinline]] void time_pairs(benchmark::State& state, Lock& lock) {
  for ([[maybe_unused]] auto iteration : state) {
    const typename Lock::Held held(lock);
    benchmark::ClobberMemory();
  }
}

template <class Lock>
void uncontended(benchmark::State& state, const Parameters&) {
  alignas(own_lines) static Lock lock;
  time_pairs(state, lock);
}

template <class Lock>
void reentry(benchmark::State& state, const Parameters&) {
  alignas(own_lines) static Lock lock;
  const typename Lock::Held outer(lock);
  time_pairs(state, lock);
}

// An iteration mounts and unmounts a fiber that holds no lock.
inline void fiber_switch(benchmark::State& state, const Parameters&) {
  struct Unused final : fastlock::FiberParker {
    void park() noexcept override {}
    void park_until(std::chrono::steady_clock::time_point) noexcept override {}
    void unpark() noexcept override {}
  } parker;
  fastlock::Fiber fiber(parker);
  for ([[maybe_unused]] auto iteration : state) {
    fiber.mount();
    fiber.unmount();
  }
}

// A lock on which another thread has blocked.
template <class Lock>
void quiet(benchmark::State& state, const Parameters&) {
  alignas(own_lines) static Lock lock;
  std::atomic<pid_t> contender_id = 0;
  std::jthread contender;
  {
    const typename Lock::Held held(lock);
    contender = std::jthread([&] {
      contender_id = gettid();
      const typename Lock::Held contended(lock);
    });
    while (contender_id == 0 || !is_asleep(contender_id)) std::this_thread::yield();
  }
  contender.join();
  time_pairs(state, lock);
}

// Objects side by side, each a lock and a field, visited in a random order.
template <class Lock>
void scattered(benchmark::State& state, const Parameters& parameters) {
  struct Object {
    Lock lock;
    std::uint32_t value = 0;
  };
  static std::vector<Object> objects(parameters.count);
  static const std::vector<Object*> order = [] {
    std::vector<Object*> shuffled;
    shuffled.reserve(objects.size());
    for (Object& object : objects) shuffled.push_back(&object);
    std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937_64());
    return shuffled;
  }();

  while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(order.size()))) {
    for (Object* object : order) {
      const typename Lock::Held held(object->lock);
      ++object->value;
    }
  }
}

}  // namespace bench
