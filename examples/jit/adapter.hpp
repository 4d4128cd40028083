// Gives the suites a header whose lock, try_lock and unlock are generated code. The rest is fastlock's C interface.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

#include <fastlock/fastlock.h>

#include "generated_lock.h"

class LockAdapter {
 public:
  struct NotOwner : std::logic_error {
    using std::logic_error::logic_error;
  };
  struct Interrupted : std::runtime_error {
    using std::runtime_error::runtime_error;
  };
  struct Thread {
    void interrupt() const { fastlock_interrupt(handle); }
    fastlock_thread handle{};
  };

  void lock() { succeeded(generated.lock(&header_)); }
  bool try_lock() { return succeeded(generated.try_lock(&header_)); }
  void unlock() { succeeded(generated.unlock(&header_)); }

  bool try_lock_for(std::chrono::nanoseconds timeout) {
    return succeeded(fastlock_try_lock_for(&header_, timeout.count()));
  }
  std::size_t hold_count() const { return fastlock_hold_count(&header_); }

  void wait() { succeeded(fastlock_wait(&header_)); }
  void wait_for(std::chrono::nanoseconds timeout) { succeeded(fastlock_wait_for(&header_, timeout.count())); }
  void notify_one() { succeeded(fastlock_notify_one(&header_)); }
  void notify_all() { succeeded(fastlock_notify_all(&header_)); }

  std::uint32_t identity_hash() {
    std::uint32_t hash = 0;
    succeeded(fastlock_identity_hash(&header_, &hash));
    return hash;
  }

  static Thread current_thread() {
    Thread thread;
    succeeded(fastlock_current_thread(&thread.handle));
    return thread;
  }
  static bool interrupted() { return fastlock_interrupted(); }

 private:
  static bool succeeded(fastlock_status status) {
    if (status == FASTLOCK_OK) return true;
    if (status == FASTLOCK_BUSY || status == FASTLOCK_TIMED_OUT) return false;
    if (status == FASTLOCK_INTERRUPTED) throw Interrupted("interrupted");
    if (status == FASTLOCK_ILLEGAL_MONITOR_STATE) throw NotOwner(fastlock_last_error());
    throw std::runtime_error(fastlock_last_error());
  }

  static GeneratedLock start_up() {
    const fastlock_options lightweight{};  // The tests put the lock's name in FASTLOCK_MODE.
    succeeded(fastlock_configure(&lightweight));
    GeneratedLock functions{};
    if (const char* failure = generate_lock(&functions)) throw std::runtime_error(failure);
    return functions;
  }

  // Before main(), since the audit finds only code that is there when the first thread starts.
  static inline const GeneratedLock generated = start_up();

  fastlock_header header_ = FASTLOCK_HEADER_INIT;
};
