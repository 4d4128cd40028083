// The steps of the locking protocol that need an object's bucket lock. docs/protocol.md explains them.
#pragma once

#include <array>
#include <cstdint>

#include <fastlock/internal/deadline.hpp>
#include <fastlock/runtime.hpp>

#include "monitor.hpp"
#include "side_table.hpp"

namespace fastlock_internal {

using Inflations = fastlock::Stats::Inflations;
using InflationCause = std::uint64_t Inflations::*;

// Holds the bucket lock for its life, except inside park(). The threads that a step wakes are unparked once that lock
// has been dropped. A fiber may change thread in park(), so no code after it may use a thread-local variable inline.
class MonitorAccess {
 public:
  explicit MonitorAccess(Word& word);
  ~MonitorAccess() { drop_bucket(); }
  MonitorAccess(const MonitorAccess&) = delete;
  MonitorAccess& operator=(const MonitorAccess&) = delete;

  Monitor* monitor() const { return monitor_; }  // Null if the object has none.
  bool caller_owns_monitor() const { return monitor_ != nullptr && monitor_->owner == current_thread_id(); }

  // These allocate if the object has no monitor, before they change anything.

  // Gives the object a monitor if it has none. The caller must go on to contend().
  void join(InflationCause cause);
  // Makes the caller, which holds the lock, the monitor's named owner.
  void claim(InflationCause cause);
  // Moves a displaced header back into the object, so that it can be written.
  void inflate_if_displaced(InflationCause cause);

  // Makes the caller the owner, with `holds` holds, or gives up at the deadline.
  bool contend(QueueNode& node, std::uint64_t holds, Deadline deadline);
  // Gives up every hold. That may be the last touch of the object, and of the monitor.
  void release();
  // Drops the bucket lock, parks the caller unless the deadline is immediate, and takes the lock again. The caller must
  // be in one of the monitor's queues. The object may move meanwhile.
  void park(QueueNode& node, Deadline deadline);

 private:
  void take_bucket();
  void drop_bucket();
  void add(Monitor* monitor, InflationCause cause);
  void inflate_header();
  void hand_over();
  void free_monitor();
  void let_holder_run(unsigned rounds, Deadline deadline) const;

  Word* word_;
  Bucket* bucket_ = nullptr;
  Monitor* monitor_ = nullptr;
  std::array<Parker*, 2> to_wake_{};
};

}  // namespace fastlock_internal
