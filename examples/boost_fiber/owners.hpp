// Makes Boost.Fiber's fibers the owners of fastlock's locks.
#pragma once

#include <boost/fiber/algo/shared_work.hpp>
#include <boost/fiber/condition_variable.hpp>
#include <boost/fiber/context.hpp>
#include <boost/fiber/properties.hpp>
#include <chrono>
#include <mutex>

#include <fastlock/fastlock.hpp>

namespace owners {

// Boost destroys a fiber's properties after its last switch.
class Owner final : public boost::fibers::fiber_properties, private fastlock::FiberParker {
 public:
  using fiber_properties::fiber_properties;

  fastlock::Fiber& fiber() { return fiber_; }

 private:
  void park() noexcept override {
    std::unique_lock lock(mutex_);
    given_.wait(lock, [this] { return has_permit_; });
    has_permit_ = false;
  }

  void park_until(std::chrono::steady_clock::time_point deadline) noexcept override {
    std::unique_lock lock(mutex_);
    given_.wait_until(lock, deadline, [this] { return has_permit_; });
    has_permit_ = false;
  }

  void unpark() noexcept override {
    {
      const std::lock_guard lock(mutex_);
      has_permit_ = true;
    }
    given_.notify_one();
  }

  std::mutex mutex_;  // Not one of Boost's, since unpark() must not switch fibers.
  boost::fibers::condition_variable_any given_;
  bool has_permit_ = false;
  fastlock::Fiber fiber_{*this};  // Last, so that no unpark() comes once the members above are gone.
};

// The scheduler of each carrier. Boost asks it for the next fiber just before every switch.
class SharedWork final : public boost::fibers::algo::shared_work {
 public:
  using shared_work::shared_work;

  // NOLINTNEXTLINE(bugprone-exception-escape): only a misuse would throw.
  boost::fibers::context* pick_next() noexcept override {
    boost::fibers::context* next = shared_work::pick_next();
    if (next == nullptr) return next;
    if (Owner* owner = owner_of(*boost::fibers::context::active())) owner->fiber().unmount();
    if (Owner* owner = owner_of(*next)) owner->fiber().mount();
    return next;
  }

 private:
  static Owner* owner_of(boost::fibers::context& context) { return static_cast<Owner*>(context.get_properties()); }
};

// A fiber calls this before it uses a lock.
inline void become_owner() {
  boost::fibers::context* self = boost::fibers::context::active();
  auto* owner = new Owner(self);
  self->set_properties(owner);
  owner->fiber().mount();
}

}  // namespace owners
