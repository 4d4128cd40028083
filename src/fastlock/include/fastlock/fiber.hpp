// Lets a runtime make a fiber, and not the thread that carries it, the owner of locks. See docs/fibers.md.
#pragma once

#include <chrono>

#include "internal/attributes.h"
#include "thread_handle.hpp"

namespace fastlock {

// How the runtime suspends and resumes one fiber. A fiber has one permit, which unpark() gives and a park takes.
class FASTLOCK_EXPORT FiberParker {
 public:
  // The fiber calls these while it is mounted, with no internal lock held. They return once there is a permit, or the
  // deadline has come, or for no reason. By then the fiber must be mounted again, on any thread.
  virtual void park() noexcept = 0;
  virtual void park_until(std::chrono::steady_clock::time_point deadline) noexcept = 0;

  // Any thread or fiber may call it, even just before the park that it is meant for. It runs under an internal lock, so
  // it must not switch fibers or call the library.
  virtual void unpark() noexcept = 0;

 protected:
  ~FiberParker() = default;
};

// An owner of locks. While it is mounted on a thread, all that the library says of the calling thread is about the
// fiber: its holds, its interrupt flag and its id. The runtime orders the calls on one Fiber, as it does its switches.
class Fiber {
 public:
  // Throws std::logic_error in Mode::legacy. The parker must outlive this.
  FASTLOCK_ENTRY explicit Fiber(FiberParker& parker);
  // The fiber must be neither mounted nor parked; otherwise the program ends. Its locks stay held. It waits for an
  // unpark() that is in progress, and none comes later.
  FASTLOCK_ENTRY ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Throws std::logic_error if this fiber is mounted, or the calling thread carries another or has ended. Only a
  // thread's first use of the library may throw std::bad_alloc.
  FASTLOCK_ENTRY void mount();
  // Gives the thread its own holds back. Throws std::logic_error unless the calling thread carries this fiber.
  FASTLOCK_ENTRY void unmount();

  ThreadHandle handle() const noexcept { return handle_; }

 private:
  ThreadHandle handle_;
};

}  // namespace fastlock
