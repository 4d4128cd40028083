#include "thread/fork.hpp"

#include <pthread.h>

#include <memory>

#include "fatal.hpp"
#include "side_table.hpp"
#include "thread/thread_state.hpp"

namespace fastlock_internal {
namespace {

void take_internal_locks() {
  thread_registry.lock.lock();
  side_table.lock();
}

void drop_internal_locks() {
  side_table.unlock();
  thread_registry.lock.unlock();
}

// Only the caller exists in the child, and it is in no queue. The others' locks stay held.
bool keep_in_child(Monitor& monitor) {
  monitor.entrants = {};
  monitor.waiters = {};
  monitor.successor = monitor.notified = nullptr;
  if (monitor.owner != no_thread) return true;
  // Otherwise the header has been unlocked for a successor, and someone may have fast-locked it since.
  const HeaderWord header = monitor.object->load();
  if (header.state() == fastlock::State::inflated) std::construct_at(monitor.object, header.unlocked());
  return false;
}

void resume_in_child() {
  forget_other_threads_after_fork();
  side_table.rebuild(keep_in_child);
  drop_internal_locks();
}

// Handlers that are registered later run outside these, so the program's own may use locks.
[[gnu::constructor(101)]] void install_at_load() { install_fork_handlers(); }

}  // namespace

void install_fork_handlers() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    if (pthread_atfork(take_internal_locks, drop_internal_locks, resume_in_child) != 0) {
      fatal("out of memory while registering the fork handlers");
    }
  });
}

}  // namespace fastlock_internal
