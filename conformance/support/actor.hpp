// A thread that a test steers step by step, so that the test forces an interleaving with events.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <type_traits>

#include "support/callback.hpp"

namespace conformance {

class Actor {
 public:
  using Task = Callback<void()>;

  Actor();
  ~Actor();  // Waits for the task.
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;

  // An exception that leaves the task fails the test.
  void start(const Task& task);
  // Returns once the task has blocked in the lock under test. A task that ends instead fails the test.
  void start_until_blocked(const Task& task);
  void finish();
  bool is_done();

  template <class Function>
  auto run(const Function& function) {
    if constexpr (std::is_void_v<decltype(function())>) {
      start(function);
      finish();
    } else {
      decltype(function()) result{};
      run([&] { result = function(); });
      return result;
    }
  }

  // Stops the actor when it next wakes from a block, before it looks at the lock again, until resume().
  void stop_on_waking();
  void await_stop();
  void resume();
  // Resumes it, and returns once it has blocked again. A task that ends instead fails the test.
  void resume_until_blocked();

  // Whether the calling actor's task has blocked yet. Only hooks can tell, so without them the case is not applicable.
  static bool has_blocked();

  // The adapter's BlockHooks. It calls them on any thread.
  static void before_block();
  static void after_block();
  static void expect_block(std::function<bool()> has_blocked);

 private:
  void serve();
  void await_block(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable changed_;
  Task task_;  // Empty when the actor is idle.
  bool blocked_ = false;
  std::function<bool()> check_for_block_;  // Of the call that the task is in, if that may block.
  unsigned checks_given_ = 0;
  bool stop_wanted_ = false;
  bool stopped_ = false;
  bool leaving_ = false;
  std::thread thread_;
};

// Runs body(0) to body(threads - 1) at once, each on a new thread. The caller runs at_start() as they begin.
void run_together(int threads, const Callback<void(int)>& body, const Callback<void()>& at_start = {});

// For an event that nothing signals, such as a change of state. It has no time limit of its own.
void await(const Callback<bool()>& condition);

}  // namespace conformance
