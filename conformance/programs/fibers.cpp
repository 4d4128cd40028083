// A fiber that holds no lock may change thread. An optimiser assumes that no function does, and keeps the address of a
// thread-local variable across the switch, so each case is one function with all that can be inlined into it.
#include <ucontext.h>

#include <array>
#include <chrono>
#include <thread>

#include <fastlock/fastlock.h>
#include <fastlock/fastlock.hpp>

#include "check.h"

#ifdef FASTLOCK_UNDER_TSAN
#include <sanitizer/tsan_interface.h>
#endif

#ifndef __OPTIMIZE__
#error "This file tests nothing unless it is optimised."
#endif

namespace {

using namespace std::chrono_literals;
using fastlock::Header;

struct Context {
  ucontext_t& registers;  // RISC-V's cannot be a member, since it has an array of no elements.
  void* sanitizer_state = nullptr;
};

ucontext_t host_registers;
ucontext_t fiber_registers;
Context host{host_registers};
Context fiber{fiber_registers};
alignas(16) std::array<char, 1 << 18> fiber_stack;
void (*fiber_body)();
bool fiber_is_done;
fastlock::ThreadHandle host_thread;
Header header;
fastlock_header c_header;

[[gnu::noinline]] void switch_context(Context& from, Context& to) {
#ifdef FASTLOCK_UNDER_TSAN
  from.sanitizer_state = __tsan_get_current_fiber();
  if (to.sanitizer_state == nullptr) to.sanitizer_state = __tsan_create_fiber(0);
  __tsan_switch_to_fiber(to.sanitizer_state, 0);
#endif
  CHECK(swapcontext(&from.registers, &to.registers) == 0);
}

void change_thread() { switch_context(fiber, host); }

[[gnu::noinline]] void host_the_fiber() {
  host_thread = fastlock::ThreadHandle::current();
  switch_context(host, fiber);
}

// Runs the body on this thread, then on a new one, then on this one again, and so on.
void run_as_fiber(void (*body)()) {
  fiber_body = body;
  fiber_is_done = false;
  CHECK(getcontext(&fiber.registers) == 0);
  fiber.registers.uc_stack.ss_sp = fiber_stack.data();
  fiber.registers.uc_stack.ss_size = fiber_stack.size();
  const auto start = [] {
    fiber_body();
    fiber_is_done = true;
    change_thread();
  };
  makecontext(&fiber.registers, start, 0);
  for (bool here = true; !fiber_is_done; here = !here) here ? host_the_fiber() : std::thread(host_the_fiber).join();
}

// Asks from a function of its own, which finds the thread afresh.
[[gnu::noinline]] void check_holds(std::size_t holds) {
  CHECK(header.hold_count() + fastlock_hold_count(&c_header) == holds);
}

int rounds = 4;  // Not a constant, so that the loop stays a loop.

template <auto Step>
[[gnu::flatten]] void step_on_each_thread() {
  for (int round = 0; round < rounds; ++round) {
    Step();
    check_holds(0);
    change_thread();
  }
}

template <auto Step>
void check_across_threads() {
  run_as_fiber(step_on_each_thread<Step>);
}

void check_and_unlock(bool locked) {
  CHECK(locked);
  check_holds(1);
  header.unlock();
}

void check_each_way_to_lock() {
  check_across_threads<[] {
    header.lock();
    check_and_unlock(true);
  }>();
  check_across_threads<[] { check_and_unlock(header.try_lock()); }>();
  check_across_threads<[] { check_and_unlock(header.try_lock_for(1h)); }>();
  check_across_threads<[] { check_and_unlock(header.try_lock_until(std::chrono::steady_clock::time_point::max())); }>();
  check_across_threads<[] {
    const fastlock::Guard held(header);
    check_holds(1);
  }>();
  check_across_threads<[] {
    fastlock_guard guard;
    CHECK(fastlock_lock(&c_header) == FASTLOCK_OK && fastlock_guard_enter(&guard, &c_header) == FASTLOCK_OK);
    check_holds(2);
    CHECK(fastlock_guard_exit(&guard) == FASTLOCK_OK && fastlock_unlock(&c_header) == FASTLOCK_OK);
  }>();
}

// Only link-time optimisation can inline these.
void check_calls_into_the_library() {
  check_across_threads<[] { CHECK(fastlock::ThreadHandle::current().id() == host_thread.id()); }>();
  check_across_threads<[] {
    host_thread.interrupt();
    CHECK(fastlock::interrupted());
  }>();
  check_across_threads<[] {
    const fastlock::Guard held(header);
    CHECK(header.hold_count() == 1);
    header.notify_all();
    CHECK(!header.wait_for(1us, [] { return false; }));
    check_holds(1);
  }>();
}

}  // namespace

int main() {
  check_each_way_to_lock();
  check_calls_into_the_library();
  ANNOUNCE_PASS("ModesProcess.AFiberThatHoldsNoLockMayChangeThread");
}
