#include "support/actor.hpp"

#include <exception>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "support/features.hpp"

namespace conformance {
namespace {

thread_local Actor* this_actor = nullptr;

void run_reporting_exceptions(const Callback<void()>& task) {
  try {
    task();
  } catch (const std::exception& error) {
    ADD_FAILURE() << "a thread of the test threw: " << error.what();
  }
}

}  // namespace

Actor::Actor() : thread_([this] { serve(); }) {}

Actor::~Actor() {
  resume();
  finish();
  {
    const std::lock_guard lock(mutex_);
    leaving_ = true;
    changed_.notify_all();
  }
  thread_.join();
}

void Actor::serve() {
  this_actor = this;
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return task_ || leaving_; });
    if (!task_) break;
    lock.unlock();
    run_reporting_exceptions(task_);
    lock.lock();
    task_ = {};
    changed_.notify_all();
  }
  this_actor = nullptr;
}

void Actor::start(const Task& task) {
  finish();
  const std::lock_guard lock(mutex_);
  task_ = task;
  blocked_ = false;
  changed_.notify_all();
}

void Actor::await_block(std::unique_lock<std::mutex>& lock) {
  for (;;) {
    changed_.wait(lock, [&] { return blocked_ || check_for_block_ || !task_; });
    if (blocked_ || !task_) break;
    const auto check = check_for_block_;
    const unsigned number = checks_given_;
    lock.unlock();
    std::this_thread::yield();
    const bool passed = check();
    lock.lock();
    if (passed && number == checks_given_) blocked_ = true;
  }
  EXPECT_TRUE(blocked_) << "the task should have blocked, but it ended";
}

void Actor::start_until_blocked(const Task& task) {
  start(task);
  std::unique_lock lock(mutex_);
  await_block(lock);
}

void Actor::finish() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !task_; });
}

bool Actor::is_done() {
  const std::lock_guard lock(mutex_);
  return !task_;
}

void Actor::stop_on_waking() {
  need(Features::block_hooks);
  const std::lock_guard lock(mutex_);
  stop_wanted_ = true;
}

void Actor::await_stop() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return stopped_ || !task_; });
  EXPECT_TRUE(stopped_) << "the task should have woken from a block, but it ended";
}

void Actor::resume() {
  const std::lock_guard lock(mutex_);
  stop_wanted_ = stopped_ = false;
  changed_.notify_all();
}

void Actor::resume_until_blocked() {
  std::unique_lock lock(mutex_);
  stop_wanted_ = stopped_ = blocked_ = false;
  changed_.notify_all();
  await_block(lock);
}

bool Actor::has_blocked() {
  need(Features::block_hooks);
  const std::lock_guard lock(this_actor->mutex_);
  return this_actor->blocked_;
}

void Actor::before_block() {
  if (this_actor == nullptr) return;
  const std::lock_guard lock(this_actor->mutex_);
  this_actor->blocked_ = true;
  this_actor->changed_.notify_all();
}

void Actor::after_block() {
  if (this_actor == nullptr) return;
  Actor& self = *this_actor;
  std::unique_lock lock(self.mutex_);
  if (!self.stop_wanted_) return;
  self.stopped_ = true;
  self.changed_.notify_all();
  self.changed_.wait(lock, [&] { return !self.stopped_; });
}

void Actor::expect_block(std::function<bool()> has_blocked) {
  if (this_actor == nullptr) return;
  const std::lock_guard lock(this_actor->mutex_);
  this_actor->check_for_block_ = std::move(has_blocked);
  ++this_actor->checks_given_;
  this_actor->changed_.notify_all();
}

void run_together(int threads, const Callback<void(int)>& body, const Callback<void()>& at_start) {
  std::mutex mutex;
  std::condition_variable all_here;
  int missing = threads + 1;
  const auto arrive = [&] {
    std::unique_lock lock(mutex);
    if (--missing == 0) all_here.notify_all();
    all_here.wait(lock, [&] { return missing == 0; });
  };
  std::vector<std::jthread> running;
  running.reserve(static_cast<std::size_t>(threads));
  for (int index = 0; index < threads; ++index) {
    running.emplace_back([&, index] {
      arrive();
      run_reporting_exceptions([&] { body(index); });
    });
  }
  arrive();
  if (at_start) at_start();
}

void await(const Callback<bool()>& condition) {
  while (!condition()) std::this_thread::yield();
}

}  // namespace conformance
