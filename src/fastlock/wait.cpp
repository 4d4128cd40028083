// Wait and notify (JLS 17.2).
#include <fastlock/header.hpp>
#include <fastlock/thread_handle.hpp>

#include "monitor_access.hpp"
#include "ownership.hpp"
#include "settings.hpp"
#include "thin_holds.hpp"
#include "thread/interrupt.hpp"

namespace fastlock_internal {
namespace {

enum class WaitEnd { notified, timed_out, interrupted };

// Leaves the wait set under the lock that notify() takes, so a notification that came first is never lost.
bool stay_in_wait_set(MonitorAccess& access, QueueNode& node, Deadline deadline) {
  auto& waiters = access.monitor()->waiters;
  do {
    access.park(node, interrupt_pending(*node.thread) ? Deadline::immediate() : deadline);
    if (!waiters.has(node)) return true;
  } while (!interrupt_pending(*node.thread) && !deadline.has_passed());
  waiters.remove(node);
  return false;
}

WaitEnd wait_as_owner(MonitorAccess& access, ThreadState& self, Deadline deadline) {
  if (fastlock::interrupted()) return WaitEnd::interrupted;
  access.claim(&Inflations::wait);

  QueueNode node(self, !deadline.is_never());
  const std::uint64_t holds = access.monitor()->holds;
  access.monitor()->waiters.push_back(node);
  access.release();
  const bool notified = stay_in_wait_set(access, node, deadline);
  node.timed = false;
  access.contend(node, holds, Deadline::never());

  // A notified waiter returns normally and keeps its flag, so neither event is lost.
  if (notified) return WaitEnd::notified;
  return fastlock::interrupted() ? WaitEnd::interrupted : WaitEnd::timed_out;
}

// The waiter is not woken yet: it could only block on the lock. A later release() wakes it.
void move_oldest_waiter(Monitor& monitor) {
  QueueNode& node = *monitor.waiters.front();
  monitor.waiters.remove(node);
  node.timed = false;
  monitor.entrants.push_back(node);
  node.notified = true;
  if (monitor.notified == nullptr) monitor.notified = &node;
}

}  // namespace

void require_owner_to_wait(const Word& word) {
  verify_heavy(word);
  if (count_holds(word) == 0) throw_not_owner("wait");
}

bool wait_for_notification(Word& word, Deadline deadline) {
  ThreadState& self = current_thread();
  verify_heavy(word);
  const WaitEnd end =
      as_owner(word, "wait", [&](MonitorAccess& access) { return wait_as_owner(access, self, deadline); });
  if (end == WaitEnd::interrupted) throw fastlock::Interrupted("fastlock: the wait was interrupted");
  return end == WaitEnd::notified;
}

void notify(Word& word, bool all) {
  verify_heavy(word);
  // The header stays inflated while anyone waits, so nobody has since the caller took this hold.
  if (has_thin_hold(word)) return;
  as_owner(word, "notify", [&](MonitorAccess& access) {
    for (bool more = true; more && !access.monitor()->waiters.is_empty(); more = all) {
      move_oldest_waiter(*access.monitor());
    }
  });
}

}  // namespace fastlock_internal
