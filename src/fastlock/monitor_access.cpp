#include "monitor_access.hpp"

#include <functional>
#include <memory>
#include <utility>

#include <fastlock/internal/tsan.hpp>

#include "fatal.hpp"
#include "legacy/stack_locking.hpp"
#include "settings.hpp"
#include "spin_limits.hpp"
#include "thin_holds.hpp"
#include "thread/fiber.hpp"

namespace fastlock_internal {
namespace {

using fastlock::State;

enum class Spin { none, for_unlock, for_reply };

Spin spin_before_park(const Monitor& monitor, const QueueNode& node) {
  // An anonymous owner has already outlasted this thread's spinning.
  if (monitor.entrants.front() == &node) return monitor.owner == anonymous_owner ? Spin::none : Spin::for_unlock;
  const bool has_one_partner = monitor.successor != nullptr && monitor.entrants.is_only(*monitor.successor);
  return has_one_partner && monitor.waiters.is_only(node) && !node.timed ? Spin::for_reply : Spin::none;
}

void call_hook(const std::function<void()>& hook, const ThreadState& self) {
  if (!hook) return;
  hook();
  // The monitor's queue names this thread, so another would get a lock that it does not own.
  if (!is_current_thread(self)) fatal("a blocking hook returned on another thread");
}

void park_between_hooks(ThreadState& self, Spin spin, Deadline deadline) noexcept {
  // The inner park would use up the permit that the outer one needs.
  if (self.in_hook) fatal("a blocking hook blocked on a Header");
  const fastlock::Options& options = settings();
  self.in_hook = true;
  call_hook(options.before_block, self);
  if (spin == Spin::for_unlock) self.parker.await_permit(spin_limits.entrant);
  if (spin == Spin::for_reply) self.reply_spin.maybe([&] { return self.parker.await_permit(spin_limits.reply); });
  self.parker.park(deadline);
  call_hook(options.after_block, self);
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
  for (Parker*& parker : to_wake_) {
    if (parker != nullptr) std::exchange(parker, nullptr)->unpark();
  }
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
  if (monitor_->notified == &node) monitor_->take_notified();
  if (monitor_->entrants.has(node)) monitor_->entrants.remove(node);
  if (node.thread->is_fiber) take_holds_back(*node.thread);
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
  // Scenario: deflation_races_fast_lock, hand_over_races_fast_lock, payload_races_hash_and_lock.
  word_->clear_lock_byte_release();
}

void MonitorAccess::hand_over() {
  monitor_->owner = no_thread;
  if (monitor_->successor == nullptr && !monitor_->entrants.is_empty()) {
    monitor_->successor = monitor_->entrants.front();
    if (monitor_->successor == monitor_->notified) monitor_->take_notified();
    to_wake_[0] = &monitor_->successor->thread->parker;
  }
  // One by one, a crowd of notified threads would each wait for a sleeping CPU to wake. So two are woken for each that
  // leaves. One that comes too early only parks again.
  for (Parker*& parker : to_wake_) {
    if (parker == nullptr && monitor_->notified != nullptr) parker = &monitor_->take_notified().thread->parker;
  }
}

void MonitorAccess::free_monitor() {
  bucket_->monitors.remove(*monitor_);
  delete std::exchange(monitor_, nullptr);
}

// Inflating the header again costs a holder on the fast path a system call, so a woken thread is in no hurry to.
void MonitorAccess::let_holder_run(unsigned rounds, Deadline deadline) const {
  for (unsigned round = 0; round < rounds; ++round) {
    if (word_->load().state() != State::fast_locked || deadline.has_passed()) return;
    spin(spin_limits.successor << round);
  }
}

void MonitorAccess::park(QueueNode& node, Deadline deadline) {
  const Spin spin = spin_before_park(*monitor_, node);
  ThreadState& self = *node.thread;
  const bool is_fiber = self.is_fiber;
  if (is_fiber) set_holds_aside(self);
  drop_bucket();
  if (!deadline.is_immediate()) {
    is_fiber ? park_fiber(self, deadline) : park_between_hooks(self, spin, deadline);
    word_ = monitor_->object;
    let_holder_run(is_fiber ? spin_limits.fiber_rounds : spin_limits.successor_rounds, deadline);
  }
  take_bucket();
}

}  // namespace fastlock_internal
