// What every workload is given.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>

namespace bench {

// Twice a cache line, because CPUs fetch lines in pairs.
inline constexpr std::size_t own_lines = 128;

struct Parameters {
  double seconds = 0;
  std::size_t count = 0;  // Of threads, objects or waiters.
  std::size_t steps = 0;  // Of work() in a critical section.
};

using Workload = void (*)(benchmark::State&, const Parameters&);

}  // namespace bench
