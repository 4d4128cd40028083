// The monitor of a java.lang.Object in a real HotSpot VM, through JNI. Java has no try_lock and no timed lock.
#pragma once

#include <jni.h>

#include <chrono>
#include <cstdint>
#include <stdexcept>

class LockAdapter {
 public:
  struct NotOwner : std::logic_error {
    NotOwner() : std::logic_error("IllegalMonitorStateException") {}
  };
  struct Interrupted : std::runtime_error {
    Interrupted() : std::runtime_error("InterruptedException") {}
  };
  struct Thread {
    void interrupt() const;
    jobject object = nullptr;
  };

  LockAdapter();
  LockAdapter(const LockAdapter&) = delete;
  LockAdapter& operator=(const LockAdapter&) = delete;
  ~LockAdapter();

  void lock();
  void unlock();
  bool is_free() const;

  void wait();
  void wait_for(std::chrono::nanoseconds timeout);
  void notify_one();
  void notify_all();

  std::uint32_t identity_hash();

  static Thread current_thread();
  static bool interrupted();
  static void attach_thread();
  static void detach_thread();

 private:
  jobject object_;
};
