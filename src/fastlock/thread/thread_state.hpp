// What the library keeps for each thread and each fiber, and the registry of those records.
#pragma once

#include <atomic>
#include <cstdint>

#include <fastlock/internal/lock_stack.hpp>

#include "legacy/guard_list.hpp"
#include "thread/internal_lock.hpp"
#include "thread/parker.hpp"
#include "thread/reply_spin.hpp"

namespace fastlock_internal {

// Never reused, so no thread inherits the locks of a dead one.
using ThreadId = std::uint64_t;
inline constexpr ThreadId no_thread = 0;

// Never freed, only handed to a later thread: unpark() and interrupt() may reach a record whose thread has ended.
struct ThreadState {
  static constexpr std::uint64_t interrupt_word(ThreadId thread, bool pending) {
    return thread * 2 + (pending ? 1 : 0);
  }

  // For a fiber, the thread that carries it; for a thread, the fiber that it carries; or null. Dumps read it.
  ThreadState* partner() const { return mounted_with.load(std::memory_order_relaxed); }
  void set_partner(ThreadState* other) { mounted_with.store(other, std::memory_order_relaxed); }

  Parker parker;
  // The flag shares a word with the id, so that a handle on an earlier thread cannot set it.
  std::atomic<std::uint64_t> interrupt{interrupt_word(no_thread, false)};

  // Written by the thread alone.
  std::atomic<std::uint64_t> slow_path_entries{0};  // Of every thread that has had this record.
  std::uint64_t blocks = 0;                         // Numbers its blocks, so that a dump can tell them apart.
  bool in_hook = false;                             // Or in a FiberParker.
  ReplySpin reply_spin;
  GuardList guards;
  std::atomic<ThreadState*> mounted_with{nullptr};
  LockStack set_aside;  // Its holds, while the thread's lock stack is another owner's or the fiber is blocked.

  // Written under the registry's lock.
  ThreadId id = no_thread;  // no_thread while the record is spare.
  int os_id = 0;
  bool is_fiber = false;
  LockStack* stack = nullptr;  // Null for a fiber, and once the thread's storage may be gone.
  ThreadState* next = nullptr;
  ThreadState* next_spare = nullptr;
};

// Its lock comes before any bucket lock.
struct ThreadRegistry {
  template <class Visit>
  void for_each_record(Visit visit) {
    for (ThreadState* thread = first; thread != nullptr; thread = thread->next) visit(*thread);
  }

  InternalLock lock;
  ThreadState* first = nullptr;  // Every record, the spare ones too.
  ThreadState* first_spare = nullptr;
};

extern constinit ThreadRegistry thread_registry;

// The id and the record are those of the mounted fiber, if there is one.
// Trivial, so that it is there in every constructor and destructor, and small, so that dlopen() has room for it.
struct ThisThread {
  ThreadId id;
  ThreadState* state;  // Null while the thread is not attached.
  std::uint32_t hashes;
  bool ending;
};

extern constinit thread_local ThisThread this_thread __attribute__((tls_model("initial-exec")));

ThreadId assign_thread_id();
inline ThreadId current_thread_id() { return this_thread.id != no_thread ? this_thread.id : assign_thread_id(); }

// Gives the caller a record, and in Mode::lightweight opens its lock stack. Throws as settings() does, or bad_alloc.
ThreadState& attach();
inline ThreadState& current_thread() { return this_thread.state != nullptr ? *this_thread.state : attach(); }

// Throws bad_alloc.
ThreadState& add_fiber();
void remove_fiber(ThreadState& fiber);

// For use after a callback, in which a fiber may have changed thread. It is never inlined, so it looks afresh.
bool is_current_thread(const ThreadState& thread);

// In a forked child, with the registry's lock held.
void forget_other_threads_after_fork();

}  // namespace fastlock_internal
