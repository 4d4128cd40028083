// The workloads in which threads take one lock as often as they can, for a fixed time.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <latch>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "process.hpp"
#include "workload.hpp"

namespace bench {

// A chain of xorshift steps, which no compiler shortens. MonitorBench.java has the same one.
inline std::uint64_t work(std::uint64_t value, std::size_t steps) {
  for (; steps != 0; --steps) {
    value ^= value << 13;
    value ^= value >> 7;
    value ^= value << 17;
  }
  return value;
}

// Times work() alone, to find how many steps make a microsecond.
inline void calibration(benchmark::State& state, const Parameters& parameters) {
  std::uint64_t value = 1;
  for ([[maybe_unused]] auto iteration : state) value = work(value, parameters.steps);
  benchmark::DoNotOptimize(value);
}

// Reading the clock costs more than a short critical section, so a run that times its waits gives no throughput.
template <class Lock, bool TimeWaits>
class Contest {
 public:
  explicit Contest(const Parameters& parameters) : parameters_(parameters), tallies_(parameters.count) {}

  void run(benchmark::UserCounters& counters) {
    std::latch started(static_cast<std::ptrdiff_t>(tallies_.size()) + 1);
    std::vector<std::jthread> threads;
    threads.reserve(tallies_.size());
    for (Tally& tally : tallies_) {
      threads.emplace_back([this, &started, &tally] {
        started.arrive_and_wait();
        tally.early_turns = take_turns(Phase::warming_up, tally.longest_wait);
        tally.turns = take_turns(Phase::measuring, tally.longest_wait);
      });
    }
    started.arrive_and_wait();
    std::this_thread::sleep_for(warm_up);

    const double cpu_before = cpu_seconds();
    const auto start = Clock::now();
    phase_ = Phase::measuring;
    std::this_thread::sleep_for(std::chrono::duration<double>(parameters_.seconds));
    phase_ = Phase::over;
    const Nanoseconds elapsed = Clock::now() - start;
    const double cpu = cpu_seconds() - cpu_before;
    threads.clear();
    report(counters, elapsed.count(), cpu * 1e9);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Nanoseconds = std::chrono::duration<double, std::nano>;
  enum class Phase { warming_up, measuring, over };
  static constexpr std::chrono::milliseconds warm_up{15};

  struct alignas(own_lines) Tally {
    std::uint64_t early_turns = 0;
    std::uint64_t turns = 0;
    Clock::duration longest_wait{};
  };

  [[gnu::noinline]] std::uint64_t take_turns(Phase during, Clock::duration& longest_wait) {
    const std::size_t steps = parameters_.steps;
    std::uint64_t turns = 0;
    for (; phase_.load(std::memory_order_relaxed) == during; ++turns) {
      const auto asked = TimeWaits ? Clock::now() : Clock::time_point();
      const typename Lock::Held held(lock_);
      if constexpr (TimeWaits) longest_wait = std::max(longest_wait, Clock::now() - asked);
      ++total_turns_;
      if (steps != 0) value_ = work(value_, steps);
    }
    return turns;
  }

  void report(benchmark::UserCounters& counters, double elapsed_ns, double cpu_ns) const {
    std::uint64_t turns = 0;
    std::uint64_t early_turns = 0;
    Clock::duration longest_wait{};
    for (std::size_t thread = 0; const Tally& tally : tallies_) {
      turns += tally.turns;
      early_turns += tally.early_turns;
      longest_wait = std::max(longest_wait, tally.longest_wait);
      if constexpr (TimeWaits) counters["turns_" + std::to_string(thread++)] = static_cast<double>(tally.turns);
    }
    if (turns + early_turns != total_turns_) throw std::runtime_error("the lock lost an update");
    if (turns == 0) throw std::runtime_error("no thread took the lock in the time given");
    if constexpr (TimeWaits) {
      counters["longest_wait_ns"] = Nanoseconds(longest_wait).count();
    } else {
      counters["ns"] = elapsed_ns / static_cast<double>(turns);
      counters["cpu_ns"] = cpu_ns / static_cast<double>(turns);
    }
  }

  // The data sits beside its lock, as an object's fields do.
  alignas(own_lines) Lock lock_;
  std::uint64_t total_turns_ = 0;
  std::uint64_t value_ = 1;

  alignas(own_lines) std::atomic<Phase> phase_ = Phase::warming_up;
  Parameters parameters_;
  std::vector<Tally> tallies_;
};

template <class Lock>
void contended(benchmark::State& state, const Parameters& parameters) {
  for ([[maybe_unused]] auto iteration : state) Contest<Lock, false>(parameters).run(state.counters);
}

template <class Lock>
void fairness(benchmark::State& state, const Parameters& parameters) {
  for ([[maybe_unused]] auto iteration : state) Contest<Lock, true>(parameters).run(state.counters);
}

}  // namespace bench
