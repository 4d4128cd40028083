// A switch exchanges the owner that the thread-local variables stand for. So no fast path knows of fibers.
#include "thread/fiber.hpp"

#include <stdexcept>

#include <fastlock/fiber.hpp>

#include "fatal.hpp"
#include "settings.hpp"

namespace fastlock_internal {
namespace {

[[noreturn, gnu::noinline]] void refuse(const char* message) { throw std::logic_error(message); }

FASTLOCK_INLINE void change_owner(ThreadState& from, ThreadState& to) {
  this_thread.id = to.id;
  this_thread.state = &to;
  if (!lock_stack.is_empty()) [[unlikely]]
    set_holds_aside(from);
  if (!to.set_aside.is_empty() && !(to.is_fiber && to.in_hook)) [[unlikely]]
    take_holds_back(to);
}

[[gnu::noinline]] void check_mount(const ThreadState& fiber) {
  const ThreadState& carrier = current_thread();
  if (carrier.is_fiber) refuse("fastlock: this thread already carries a fiber; unmount that first");
  if (fiber.partner() != nullptr) refuse("fastlock: the fiber is mounted on another thread");
  // A collector could not find its lock stack.
  if (carrier.stack == nullptr) refuse("fastlock: a thread that has ended cannot carry a fiber");
}

}  // namespace

[[gnu::noinline]] void set_holds_aside(ThreadState& owner) { lock_stack.move_to(owner.set_aside); }
[[gnu::noinline]] void take_holds_back(ThreadState& owner) { owner.set_aside.move_to(lock_stack); }

void park_fiber(ThreadState& self, Deadline deadline) noexcept {
  if (self.in_hook) fatal("a fiber's park blocked on a Header");
  self.in_hook = true;
  self.parker.park_fiber(deadline);
  if (!is_current_thread(self)) fatal("a fiber's park returned, but the fiber is not mounted");
  self.in_hook = false;
}

void unmount(ThreadState& fiber, ThreadState& carrier) {
  fiber.set_partner(nullptr);
  carrier.set_partner(nullptr);
  change_owner(fiber, carrier);
}

}  // namespace fastlock_internal

namespace fastlock {

using namespace fastlock_internal;

Fiber::Fiber(FiberParker& parker) {
  if (settings().mode == Mode::legacy)
    refuse("fastlock: legacy mode does not support fibers; use lightweight or heavy");
  handle_.state_ = &add_fiber();
  handle_.state_->parker.set_fiber(&parker);
  handle_.id_ = handle_.state_->id;
}

Fiber::~Fiber() {
  ThreadState& fiber = *handle_.state_;
  if (fiber.partner() != nullptr) fatal("a fiber was destroyed while it was mounted");
  if (fiber.in_hook) fatal("a fiber was destroyed while it was parked");
  fiber.parker.set_fiber(nullptr);
  remove_fiber(fiber);
}

void Fiber::mount() {
  ThreadState& fiber = *handle_.state_;
  // A fiber's record has no stack either.
  if (this_thread.state == nullptr || this_thread.state->stack == nullptr || fiber.partner() != nullptr) [[unlikely]]
    check_mount(fiber);
  ThreadState& carrier = *this_thread.state;
  fiber.set_partner(&carrier);
  carrier.set_partner(&fiber);
  change_owner(carrier, fiber);
}

void Fiber::unmount() {
  ThreadState& fiber = *handle_.state_;
  if (this_thread.state != &fiber)
    refuse("fastlock: the calling thread does not carry the fiber that it would unmount");
  fastlock_internal::unmount(fiber, *fiber.partner());
}

}  // namespace fastlock
