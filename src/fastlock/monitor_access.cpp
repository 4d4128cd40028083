#include "monitor_access.hpp"

#include <memory>
#include <utility>

#include <fastlock/internal/tsan.hpp>

#include "fatal.hpp"
#include "settings.hpp"
#include "spin_limits.hpp"
#include "stack_locking.hpp"
#include "thin_holds.hpp"

namespace fastlock_internal {
namespace {

using fastlock::State;

void park_between_hooks(ThreadState& self, Deadline deadline) noexcept {
  // The inner park would use up the permit that the outer one needs.
  if (self.in_hook) fatal("a blocking hook blocked on a Header");
  const fastlock::Options& options = settings();
  self.in_hook = true;
  if (options.before_block) options.before_block();
  self.parker.park(deadline);
  if (options.after_block) options.after_block();
  self.in_hook = false;
}

}  // namespace

MonitorAccess::MonitorAccess(Word& word) : word_(&word) {
  take_bucket();
  monitor_ = bucket_->monitors.find(word);
}

void MonitorAccess::take_bucket() {
  bucket_ = &side_table.bucket_of(*word_);
  bucket_->lock.lock();
}

void MonitorAccess::drop_bucket() {
  bucket_->lock.unlock();
  if (to_wake_ != nullptr) std::exchange(to_wake_, nullptr)->unpark();
}

void MonitorAccess::add(Monitor* monitor, InflationCause cause) {
  monitor_ = monitor;
  bucket_->monitors.insert(*monitor);
  ++(bucket_->inflations.*cause);
}

void MonitorAccess::join(InflationCause cause) {
  if (monitor_ != nullptr) return;
  if (word_->load().state() == State::inflated) {
    fatal("an inflated header has no monitor: it was copied or moved while in use, without visit_roots()", word_);
  }
  add(new Monitor(*word_), cause);
}

// Whoever had the header fast- or stack-locked becomes the anonymous owner.
void MonitorAccess::inflate_header() {
  for (HeaderWord seen = word_->load(); seen.state() != State::inflated; seen = word_->load()) {
    // Acquires from the last unlock, since the caller goes on to own a lock that it finds unlocked. Without it the
    // caller reads stale data. Scenario: guarded_increment.
    const bool won = seen.is_displaced() ? try_inflate_displaced(*word_) : word_->cas_acquire(seen, seen.inflated());
    if (!won) continue;
    // An owner that the monitor still names has ended, and this is a new object in the memory of the one that it held.
    monitor_->owner = seen.state() == State::unlocked ? no_thread : anonymous_owner;
    return;
  }
}

void MonitorAccess::claim(InflationCause cause) {
  if (caller_owns_monitor()) return;
  join(cause);
  inflate_header();
  if (monitor_->owner != anonymous_owner)
    fatal("a header was overwritten, moved or destroyed while it was held", word_);
  monitor_->owner = current_thread_id();
  monitor_->holds = cut_thin_holds(*word_);
}

void MonitorAccess::inflate_if_displaced(InflationCause cause) {
  if (!word_->load().is_displaced()) return;
  auto monitor = std::make_unique<Monitor>(*word_);
  if (!try_inflate_displaced(*word_)) return;
  monitor->owner = anonymous_owner;
  add(monitor.release(), cause);
}

bool MonitorAccess::contend(QueueNode& node, std::uint64_t holds, Deadline deadline) {
  for (;;) {
    // A monitor with no owner proves nothing until the header reads inflated: another thread may have fast-locked it.
    inflate_header();
    // From here on this thread takes the lock, or an owner exists whose unlock must wake someone.
    if (monitor_->successor == &node) monitor_->successor = nullptr;
    if (monitor_->owner == no_thread || deadline.has_passed()) break;
    if (!monitor_->entrants.has(node)) monitor_->entrants.push_back(node);
    park(node, deadline);
  }
  if (monitor_->entrants.has(node)) monitor_->entrants.remove(node);
  // Giving up leaves the monitor to its owner, so it never deflates or wakes anyone.
  if (monitor_->owner != no_thread) return false;
  monitor_->owner = node.id;
  monitor_->holds = holds;
  tsan_acquire(word_);
  return true;
}

void MonitorAccess::release() {
  tsan_release(word_);
  if (monitor_->has_queued_threads()) {
    hand_over();
    // Running threads get the fast path while the successor wakes. Not with waiters: notify() would overlook them.
    if (!monitor_->waiters.is_empty() || settings().mode != fastlock::Mode::lightweight) return;
  } else {
    free_monitor();
  }
  // Releases to the CAS in try_fast_lock(), or the next owner reads stale data. That thread may destroy the object.
  // Scenario: deflation_races_fast_lock, hand_over_races_fast_lock, hash_races_deflation.
  word_->clear_lock_byte_release();
}

void MonitorAccess::hand_over() {
  monitor_->owner = no_thread;
  if (monitor_->successor != nullptr || monitor_->entrants.is_empty()) return;
  monitor_->successor = monitor_->entrants.front();
  to_wake_ = &monitor_->successor->thread->parker;
}

void MonitorAccess::free_monitor() {
  bucket_->monitors.remove(*monitor_);
  delete std::exchange(monitor_, nullptr);
}

void MonitorAccess::park(QueueNode& node, Deadline deadline) {
  drop_bucket();
  if (!deadline.is_immediate()) {
    park_between_hooks(*node.thread, deadline);
    word_ = monitor_->object;
    // Inflating the header again at once would slow down a holder that is about to leave.
    if (word_->load().state() == State::fast_locked) spin(spin_limits.successor);
  }
  take_bucket();
}

}  // namespace fastlock_internal
