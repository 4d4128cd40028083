// Adds up the counters, which are spread over buckets and threads so that counting shares no cache line.
#include <mutex>

#include <fastlock/runtime.hpp>

#include "monitor_access.hpp"
#include "side_table.hpp"
#include "thread/thread_state.hpp"

fastlock::Stats fastlock::stats() noexcept {
  using namespace fastlock_internal;
  Stats sum;
  // This also keeps out visit_roots(), which takes monitors from one bucket to another.
  const std::lock_guard hold_registry(thread_registry.lock);
  thread_registry.for_each_record([&](const ThreadState& thread) {
    sum.slow_path_entries += thread.slow_path_entries.load(std::memory_order_relaxed);
  });
  for (Bucket& bucket : side_table.buckets()) {
    const std::lock_guard hold(bucket.lock);
    sum.live_monitors += bucket.monitors.size();
    for (const InflationCause cause :
         {&Inflations::contention, &Inflations::wait, &Inflations::overflow, &Inflations::reentry, &Inflations::mode,
          &Inflations::header_write, &Inflations::unlock}) {
      sum.inflations.*cause += bucket.inflations.*cause;
    }
  }
  sum.deflations = sum.inflations.total() - sum.live_monitors;
  return sum;
}
