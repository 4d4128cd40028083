#include "support/test_fiber.hpp"

#include <ucontext.h>

#include <cstdint>
#include <cstdlib>
#include <thread>

#include <fastlock/internal/tsan.hpp>

#ifdef FASTLOCK_UNDER_TSAN
#include <sanitizer/tsan_interface.h>
#endif
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace conformance {

// One side of a switch, with what the sanitizers must be told of it.
struct FiberContext {
  std::unique_ptr<ucontext_t> registers = std::make_unique<ucontext_t>();  // RISC-V's cannot be a member.
  void* sanitizer_state = nullptr;
  const void* stack = nullptr;
  std::size_t stack_size = 0;
};

namespace {

void note_arrival([[maybe_unused]] FiberContext& at, [[maybe_unused]] FiberContext& from) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(at.sanitizer_state, &from.stack, &from.stack_size);
#endif
}

[[gnu::noinline]] void switch_context(FiberContext& from, FiberContext& to) {
#ifdef FASTLOCK_UNDER_TSAN
  from.sanitizer_state = __tsan_get_current_fiber();
  if (to.sanitizer_state == nullptr) to.sanitizer_state = __tsan_create_fiber(0);
  __tsan_switch_to_fiber(to.sanitizer_state, 0);
#endif
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(&from.sanitizer_state, to.stack, to.stack_size);
#endif
  if (swapcontext(from.registers.get(), to.registers.get()) != 0) std::abort();
  note_arrival(from, to);
}

}  // namespace

void BlockingParker::park_until(Time deadline) noexcept {
  std::unique_lock lock(mutex_);
  const auto has_permit = [this] { return has_permit_; };
  if (deadline == Time::max()) {
    given_.wait(lock, has_permit);
  } else {
    given_.wait_until(lock, deadline, has_permit);
  }
  has_permit_ = false;
}

void BlockingParker::unpark() noexcept {
  const std::lock_guard lock(mutex_);
  has_permit_ = true;
  given_.notify_one();
}

struct TestFiber::Contexts {
  FiberContext carrier;
  FiberContext fiber;
  alignas(16) char stack[100'000];
};

TestFiber::TestFiber() : contexts_(new Contexts) {
  FiberContext& own = contexts_->fiber;
  if (getcontext(own.registers.get()) != 0) std::abort();
  own.stack = own.registers->uc_stack.ss_sp = contexts_->stack;
  own.stack_size = own.registers->uc_stack.ss_size = sizeof contexts_->stack;
  // makecontext() passes only ints.
  void (*const enter)(unsigned, unsigned) = [](unsigned high, unsigned low) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    reinterpret_cast<TestFiber*>(static_cast<std::uintptr_t>(std::uint64_t{high} << 32U | low))->run_tasks();
  };
  const std::uint64_t self = reinterpret_cast<std::uintptr_t>(this);
  makecontext(own.registers.get(), reinterpret_cast<void (*)()>(enter), 2, static_cast<unsigned>(self >> 32U),
              static_cast<unsigned>(self));
}

TestFiber::~TestFiber() {  // NOLINT(modernize-use-equals-default): under a sanitizer it is not.
#ifdef FASTLOCK_UNDER_TSAN
  if (contexts_->fiber.sanitizer_state != nullptr) __tsan_destroy_fiber(contexts_->fiber.sanitizer_state);
#endif
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(contexts_->stack, sizeof contexts_->stack);  // Its first frames never return.
#endif
}

void TestFiber::run_tasks() {
  note_arrival(contexts_->fiber, contexts_->carrier);
  for (;;) {
    task_();
    task_ = {};
    switch_context(contexts_->fiber, contexts_->carrier);
  }
}

bool TestFiber::start(const Callback<void()>& task) {
  task_ = task;
  return resume();
}

bool TestFiber::resume() {
  const Mounted mounted(fiber_);
  switch_context(contexts_->carrier, contexts_->fiber);
  return !task_;
}

bool TestFiber::resume_on_new_thread() {
  std::thread([this] { resume(); }).join();
  return !task_;
}

void TestFiber::park_until(Time deadline) noexcept {
  deadline_ = deadline;
  switch_context(contexts_->fiber, contexts_->carrier);
}

}  // namespace conformance
