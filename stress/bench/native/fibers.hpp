// The workloads in which Boost.Fiber's fibers take one lock as often as they can.
#pragma once

#include "workload.hpp"

namespace bench {

// Two threads share `count` fibers. A fiber yields after every 64th turn, or with `steps`, within it.
void fastlock_fibers(benchmark::State& state, const Parameters& parameters);
void boost_fibers(benchmark::State& state, const Parameters& parameters);

}  // namespace bench
