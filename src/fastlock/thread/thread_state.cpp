#include "thread/thread_state.hpp"

#include <pthread.h>
#include <unistd.h>

#include <mutex>
#include <new>
#include <optional>

#include "settings.hpp"
#include "thread/fiber.hpp"
#include "thread/fork.hpp"

namespace fastlock_internal {

// `used`, because link-time optimisation does not see that assembly names it.
constinit thread_local LockStack lock_stack __attribute__((used, tls_model("initial-exec")));
constinit thread_local ThisThread this_thread __attribute__((tls_model("initial-exec"))){};
constinit ThreadRegistry thread_registry;

namespace {

constinit std::atomic<ThreadId> last_thread_id{no_thread};

// Its destructor detaches a thread. Key destructors run after those of thread_local variables.
constinit std::optional<pthread_key_t> exit_key;

void make_spare(ThreadState& thread) {
  thread.interrupt.store(ThreadState::interrupt_word(no_thread, false), std::memory_order_relaxed);
  thread.guards.clear();
  thread.in_hook = false;
  thread.id = no_thread;
  thread.stack = nullptr;
  thread.next_spare = thread_registry.first_spare;
  thread_registry.first_spare = &thread;
}

ThreadState& take_spare() {
  if (thread_registry.first_spare == nullptr) {
    auto* fresh = new ThreadState;
    fresh->next = thread_registry.first;
    thread_registry.first = fresh;
    return *fresh;
  }
  ThreadState& spare = *thread_registry.first_spare;
  thread_registry.first_spare = spare.next_spare;
  return spare;
}

// A first hash comes here with no lock held. Scenario: first_hashes_differ.
ThreadId next_id() { return last_thread_id.fetch_add(1, std::memory_order_relaxed) + 1; }

void give_to(ThreadState& record, ThreadId id) {
  record.parker.drop_permit();
  record.id = id;
  record.interrupt.store(ThreadState::interrupt_word(id, false), std::memory_order_relaxed);
}

// Their locks stay held.
void drop_holds_set_aside(ThreadState& record) {
  LockStack dropped;
  record.set_aside.move_to(dropped);
}

void on_thread_exit(void* record);

// Asks for a call of on_thread_exit() in the thread's next round of key destructors.
bool arm_exit_key(ThreadState& self) {
  if (!exit_key) {
    pthread_key_t key{};
    if (pthread_key_create(&key, on_thread_exit) != 0) return false;
    exit_key = key;
  }
  return pthread_setspecific(*exit_key, &self) == 0;
}

void on_thread_exit(void* record) {
  auto& self = *static_cast<ThreadState*>(record);
  if (this_thread.state != &self) unmount(*this_thread.state, self);
  const std::lock_guard hold(thread_registry.lock);
  // Stay for one more round, since the program's own key destructors may lock, wait and be interrupted.
  if (!this_thread.ending) {
    this_thread.ending = true;
    if (arm_exit_key(self)) return;
  }
  // Collectors and dumps lose sight of the lock stack now. Closing it sends later locks to monitors, where they are
  // seen. Its holds cannot go there too, since a dead thread's objects may be gone.
  if (lock_stack.is_empty()) lock_stack.close();
  self.stack = nullptr;
  // A destructor in a later round may still end these Guards.
  if (!self.guards.is_empty()) return;
  make_spare(self);
  this_thread.state = nullptr;
}

}  // namespace

ThreadId assign_thread_id() { return this_thread.id = next_id(); }

ThreadState& attach() {
  const bool lightweight = settings().mode == fastlock::Mode::lightweight;
  install_fork_handlers();

  const std::lock_guard hold(thread_registry.lock);
  ThreadState& self = take_spare();
  if (!arm_exit_key(self)) {
    make_spare(self);
    throw std::bad_alloc();
  }
  give_to(self, current_thread_id());
  self.os_id = gettid();
  // An ending thread may get no further round of destructors, so the registry must not point into its storage.
  if (!this_thread.ending) {
    self.stack = &lock_stack;
    if (lightweight) lock_stack.open();
  }
  this_thread.state = &self;
  return self;
}

ThreadState& add_fiber() {
  install_fork_handlers();
  const std::lock_guard hold(thread_registry.lock);
  ThreadState& fiber = take_spare();
  give_to(fiber, next_id());
  fiber.os_id = 0;
  fiber.is_fiber = true;
  return fiber;
}

void remove_fiber(ThreadState& fiber) {
  const std::lock_guard hold(thread_registry.lock);
  drop_holds_set_aside(fiber);
  fiber.is_fiber = false;
  make_spare(fiber);
}

[[gnu::noinline]] bool is_current_thread(const ThreadState& thread) { return this_thread.state == &thread; }

void forget_other_threads_after_fork() {
  thread_registry.for_each_record([](ThreadState& record) {
    record.parker.forget_unparkers_after_fork();
    if (this_thread.state != nullptr && (&record == this_thread.state || record.partner() == this_thread.state)) {
      if (!record.is_fiber) record.os_id = gettid();
      return;
    }
    record.set_partner(nullptr);
    if (record.is_fiber) {
      record.in_hook = false;  // So that the child may destroy it.
    } else if (record.id != no_thread) {
      drop_holds_set_aside(record);
      make_spare(record);
    }
  });
}

}  // namespace fastlock_internal
