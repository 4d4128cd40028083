// The LockAdapter of a lock whose adapter is C functions. Only those of its features are called, and so linked.
#pragma once

#include <chrono>
#include <cstdint>
#include <stdexcept>

#include "adapters/include/fastlock_adapter.h"

class LockAdapter {
 public:
  struct NotOwner : std::logic_error {
    NotOwner() : std::logic_error("the caller does not hold the lock") {}
  };
  struct Interrupted : std::runtime_error {
    Interrupted() : std::runtime_error("the wait was interrupted") {}
  };
  struct Thread {
    void interrupt() const { lock_adapter_interrupt(handle); }
    void* handle = nullptr;
  };

  LockAdapter() { lock_adapter_init(bytes_); }
  LockAdapter(const LockAdapter&) = delete;
  LockAdapter& operator=(const LockAdapter&) = delete;
  ~LockAdapter() { lock_adapter_destroy(bytes_); }

  void lock() { lock_adapter_lock(bytes_); }
  bool try_lock() { return lock_adapter_try_lock(bytes_); }
  bool try_lock_for(std::chrono::nanoseconds timeout) { return lock_adapter_try_lock_for(bytes_, timeout.count()); }
  void unlock() { check(lock_adapter_unlock(bytes_)); }

  void wait() { check(lock_adapter_wait(bytes_)); }
  void wait_for(std::chrono::nanoseconds timeout) { check(lock_adapter_wait_for(bytes_, timeout.count())); }
  void notify_one() { check(lock_adapter_notify_one(bytes_)); }
  void notify_all() { check(lock_adapter_notify_all(bytes_)); }

  std::uint32_t identity_hash() { return lock_adapter_identity_hash(bytes_); }

  static Thread current_thread() { return {lock_adapter_current_thread()}; }
  static bool interrupted() { return lock_adapter_interrupted(); }
  static void attach_thread() { lock_adapter_attach_thread(); }
  static void detach_thread() { lock_adapter_detach_thread(); }

 private:
  static void check(LockAdapterStatus status) {
    if (status == lock_adapter_not_owner) throw NotOwner();
    if (status == lock_adapter_was_interrupted) throw Interrupted();
  }

  alignas(16) unsigned char bytes_[LOCK_ADAPTER_BYTES];
};
