// A fiber may change thread if it holds no lock, or if the library knows it. An optimiser assumes that no function
// does, and keeps the address of a thread-local variable across the switch, so each case is one function with all that
// can be inlined into it.
#include <ucontext.h>

#include <array>
#include <chrono>
#include <string_view>
#include <thread>

#include <fastlock/fastlock.h>
#include <fastlock/fastlock.hpp>

#include "check.h"

#ifdef FASTLOCK_UNDER_TSAN
#include <sanitizer/tsan_interface.h>
#endif

#ifdef __SANITIZE_ADDRESS__
// Otherwise a fiber's variables live in storage of its first thread, which may end before it does.
extern "C" const char* __asan_default_options() { return "detect_stack_use_after_return=0"; }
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

struct KnownFiber final : fastlock::FiberParker {
  FASTLOCK_INLINE void move() {
    owner.unmount();
    change_thread();
    owner.mount();
  }
  // NOLINTBEGIN(bugprone-exception-escape): then the test should end.
  void park() noexcept override { move(); }
  void park_until(std::chrono::steady_clock::time_point) noexcept override {
    ++parks;
    if (parks % 2 == 0) owner.handle().interrupt();
    move();
  }
  // NOLINTEND(bugprone-exception-escape)
  void unpark() noexcept override {}

  int parks = 0;
  fastlock::Fiber owner{*this};
};

[[gnu::flatten]] void hold_across_threads() {
  KnownFiber self;
  Header outer;
  self.owner.mount();
  for (int round = 0; round < rounds; ++round) {
    const fastlock::Guard kept(outer);
    header.lock();
    self.move();
    header.lock();
    try {
      header.wait_for(1h);
      CHECK(false);
    } catch (const fastlock::Interrupted&) {
      check_holds(2);
    }
    header.unlock();
    self.move();
    header.unlock();
    check_holds(0);
    CHECK(outer.hold_count() == 1);
  }
  self.owner.unmount();
}

// The carrier holds a lock and so does each fiber. The second blocks, and gdb/gdb_test.sh looks at the three of them.
[[noreturn]] void print_dump_in_park() {
  struct Printer final : fastlock::FiberParker {
    void park() noexcept override {
      std::fputs(to_string(fastlock::thread_dump()).c_str(), stdout);
      std::fflush(stdout);
      _Exit(0);
    }
    void park_until(std::chrono::steady_clock::time_point) noexcept override {}
    void unpark() noexcept override {}
  } printer;
  std::array<Header, 3> locks;
  std::array fibers{fastlock::Fiber(printer), fastlock::Fiber(printer)};
  locks[0].lock();
  fibers[0].mount();
  locks[1].lock();
  fibers[0].unmount();
  fibers[1].mount();
  locks[2].lock();
  locks[1].lock();
  std::abort();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view what = argc > 1 ? argv[1] : "";
  if (what == "dump") print_dump_in_park();
  if (what == "known") {
    run_as_fiber(hold_across_threads);
    ANNOUNCE_PASS("ModesProcess.AFiberKeepsItsHoldsInOptimisedCode");
    return 0;
  }
  check_each_way_to_lock();
  check_calls_into_the_library();
  ANNOUNCE_PASS("ModesProcess.AFiberThatHoldsNoLockMayChangeThread");
}
