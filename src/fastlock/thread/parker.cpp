// The half of a Parker that calls a runtime's FiberParker.
#include "thread/parker.hpp"

#include <mutex>

#include <fastlock/fiber.hpp>

namespace fastlock_internal {
namespace {

// This is an estimate for the system clock, and whoever parks asks that clock again.
std::chrono::steady_clock::time_point on_steady_clock(Deadline deadline) {
  using std::chrono::system_clock;
  if (deadline.on_system_clock())
    deadline = Deadline::after(time_until(system_clock::time_point(deadline.since_epoch())));
  return std::chrono::steady_clock::time_point(deadline.since_epoch());
}

}  // namespace

void Parker::set_fiber(fastlock::FiberParker* fiber) {
  const std::lock_guard hold(fiber_lock_);
  fiber_ = fiber;
}

void Parker::park_fiber(Deadline deadline) {
  sleep_as(fiber_sleeping,
           [&] { deadline.is_never() ? fiber_->park() : fiber_->park_until(on_steady_clock(deadline)); });
}

// The fiber may have timed out and ended since, and the lock keeps its parker alive. Scenario: fiber_ends_as_unparked.
void Parker::unpark_fiber() {
  const std::lock_guard hold(fiber_lock_);
  if (fiber_ != nullptr) fiber_->unpark();
}

}  // namespace fastlock_internal
