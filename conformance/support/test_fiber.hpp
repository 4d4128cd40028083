// A fiber runtime in which the test decides when a fiber runs, and on which thread.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>

#include <fastlock/fiber.hpp>

#include "support/callback.hpp"

namespace conformance {

// A fiber's permit. A park on it blocks the carrier, as a runtime may.
class BlockingParker : public fastlock::FiberParker {
 public:
  using Time = std::chrono::steady_clock::time_point;

  virtual ~BlockingParker() = default;
  void park() noexcept override { park_until(Time::max()); }
  void park_until(Time deadline) noexcept override;
  void unpark() noexcept override;

 private:
  std::mutex mutex_;
  std::condition_variable given_;
  bool has_permit_ = false;
};

// Mounts a fiber for a scope.
class Mounted {
 public:
  explicit Mounted(fastlock::Fiber& fiber) : fiber_(fiber) { fiber.mount(); }
  Mounted(const Mounted&) = delete;
  Mounted& operator=(const Mounted&) = delete;
  ~Mounted() { fiber_.unmount(); }  // NOLINT(bugprone-exception-escape): then the test should end.

 private:
  fastlock::Fiber& fiber_;
};

// A fiber with a stack of its own, whose park gives its carrier back.
class TestFiber final : private BlockingParker {
 public:
  TestFiber();
  ~TestFiber() override;

  // Each runs the fiber on the calling thread, and returns true if its task has ended, or false if it has parked.
  bool start(const Callback<void()>& task);
  bool resume();
  // Blocks the calling thread until a parked fiber has its permit or its deadline has come.
  void await_unpark() { BlockingParker::park_until(deadline_); }
  bool resume_on_new_thread();

  fastlock::Fiber& owner() { return fiber_; }

 private:
  struct Contexts;
  void park_until(Time deadline) noexcept override;
  void run_tasks();

  std::unique_ptr<Contexts> contexts_;
  Callback<void()> task_;  // Empty once it has ended.
  Time deadline_;
  fastlock::Fiber fiber_{*this};
};

}  // namespace conformance
