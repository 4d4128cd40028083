// The locks under measurement, behind one interface: Lock::Held holds one for a scope.
//
// A lock with a wait set also has Held::wait(), notify_one() and notify_all().
#pragma once

#include <absl/synchronization/mutex.h>
#include <nsync_cv.h>
#include <nsync_mu.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <mutex>

#include <fastlock/fastlock.h>
#include <fastlock/fastlock.hpp>

namespace bench {

// FASTLOCK_MODE picks the mode. It locks through Guard, the only way to stack-lock in Mode::legacy.
struct Fastlock {
  class Held {
   public:
    [[gnu::always_inline]] explicit Held(Fastlock& lock) : header_(lock.header), guard_(lock.header) {}
    [[gnu::always_inline]] ~Held() = default;
    void wait() { header_.wait(); }

   private:
    fastlock::Header& header_;
    fastlock::Guard guard_;
  };
  void notify_one() { header.notify_one(); }
  void notify_all() { header.notify_all(); }

  fastlock::Header header;
};

struct CInterface {
  using Held = std::lock_guard<CInterface>;
  void lock() {
    if (fastlock_lock(&header) != FASTLOCK_OK) std::abort();
  }
  void unlock() {
    if (fastlock_unlock(&header) != FASTLOCK_OK) std::abort();
  }

  fastlock_header header{};
};

// Two bare CASes: the least that a lock can cost if its unlock must notice a contender. For one thread only.
struct Floor {
  using Held = std::lock_guard<Floor>;
  void lock() { change(0, 1, std::memory_order_acquire); }
  void unlock() { change(1, 0, std::memory_order_release); }
  [[gnu::always_inline]] void change(std::uint8_t from, std::uint8_t to, std::memory_order order) {
    if (!byte.compare_exchange_strong(from, to, order, std::memory_order_relaxed)) std::abort();
  }

  std::atomic<std::uint8_t> byte{0};
};

struct Mutex : std::mutex {
  using Held = std::lock_guard<Mutex>;
};

struct RecursiveMutex : std::recursive_mutex {
  using Held = std::lock_guard<RecursiveMutex>;
};

struct Nsync {
  using Held = std::lock_guard<Nsync>;
  void lock() { nsync::nsync_mu_lock(&mutex); }
  void unlock() { nsync::nsync_mu_unlock(&mutex); }

  nsync::nsync_mu mutex{};
};

struct Abseil {
  using Held = std::lock_guard<Abseil>;
  void lock() { mutex.Lock(); }
  void unlock() { mutex.Unlock(); }

  absl::Mutex mutex;
};

// The peers' condition variables are in types of their own, so that the other workloads do not pay for their size.

struct ConditionVariable {
  class Held {
   public:
    explicit Held(ConditionVariable& lock) : condition_(lock.condition), held_(lock.mutex) {}
    // NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions): the caller loops.
    void wait() { condition_.wait(held_); }

   private:
    std::condition_variable& condition_;
    std::unique_lock<std::mutex> held_;
  };
  void notify_one() { condition.notify_one(); }
  void notify_all() { condition.notify_all(); }

  std::mutex mutex;
  std::condition_variable condition;
};

// Notifies after the unlock, so that the woken thread does not block on the mutex. A monitor may not do that.
struct LateConditionVariable : ConditionVariable {};

struct NsyncCondition : Nsync {
  class Held {
   public:
    explicit Held(NsyncCondition& lock) : lock_(lock), held_(lock) {}
    void wait() { nsync::nsync_cv_wait(&lock_.condition, &lock_.mutex); }

   private:
    NsyncCondition& lock_;
    Nsync::Held held_;
  };
  void notify_one() { nsync::nsync_cv_signal(&condition); }
  void notify_all() { nsync::nsync_cv_broadcast(&condition); }

  nsync::nsync_cv condition{};
};

struct AbseilCondition : Abseil {
  class Held {
   public:
    explicit Held(AbseilCondition& lock) : lock_(lock), held_(lock) {}
    void wait() { lock_.condition.Wait(&lock_.mutex); }

   private:
    AbseilCondition& lock_;
    Abseil::Held held_;
  };
  void notify_one() { condition.Signal(); }
  void notify_all() { condition.SignalAll(); }

  absl::CondVar condition;
};

}  // namespace bench
