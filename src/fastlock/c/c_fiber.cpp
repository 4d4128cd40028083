// The C interface to fibers.
#include <fastlock/fastlock.h>
#include <fastlock/fiber.hpp>

#include "c/c_status.hpp"
#include "c/c_thread.hpp"

using fastlock_internal::non_null;
using fastlock_internal::with_status;

struct fastlock_fiber final : fastlock::FiberParker {
  fastlock_fiber(const fastlock_fiber_parker& given, void* its_context) : parker(given), context(its_context) {}

  void park() noexcept override { parker.park(context); }
  void park_until(std::chrono::steady_clock::time_point deadline) noexcept override {
    parker.park_until(context, std::chrono::nanoseconds(deadline.time_since_epoch()).count());
  }
  void unpark() noexcept override { parker.unpark(context); }

  fastlock_fiber_parker parker;
  void* context;
  fastlock::Fiber fiber{*this};
};

fastlock_status fastlock_fiber_create(fastlock_fiber** fiber, const fastlock_fiber_parker* parker,
                                      void* context) noexcept {
  return with_status([&] {
    fastlock_fiber*& result = non_null(fiber, "fiber");
    non_null(non_null(parker, "parker").park, "parker->park");
    non_null(parker->park_until, "parker->park_until");
    non_null(parker->unpark, "parker->unpark");
    result = new fastlock_fiber(*parker, context);
  });
}

void fastlock_fiber_destroy(fastlock_fiber* fiber) noexcept { delete fiber; }

fastlock_status fastlock_fiber_mount(fastlock_fiber* fiber) noexcept {
  return with_status([&] { non_null(fiber, "fiber").fiber.mount(); });
}

fastlock_status fastlock_fiber_unmount(fastlock_fiber* fiber) noexcept {
  return with_status([&] { non_null(fiber, "fiber").fiber.unmount(); });
}

fastlock_status fastlock_fiber_handle(const fastlock_fiber* fiber, fastlock_thread* thread) noexcept {
  return with_status([&] {
    fastlock_thread& result = non_null(thread, "thread");
    result = fastlock_internal::c_handle_of(non_null(fiber, "fiber").fiber.handle());
  });
}
