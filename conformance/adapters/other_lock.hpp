// A user's LockAdapter (docs/other-locks.md), with all that the cases and the scenarios call.
//
// A call that the lock does not support ends the test as not applicable. Nothing here orders memory, so nothing hides a
// missing barrier in the lock.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <type_traits>
#include <utility>

#include "adapters/thread_watch.hpp"
#include "support/block_hooks.hpp"
#include "support/features.hpp"
#include "support/form.hpp"

namespace conformance {

// Stand in for the types of features that a lock lacks.
struct Unsupported {
  struct NotOwner : std::exception {};
  struct Interrupted : std::exception {};
  struct Thread {
    static void interrupt() { end_for_lack_of(Features::interrupt); }
  };
};

template <class Inner, Features Declared>
class OtherLock {
  static constexpr bool has_try_lock = requires(Inner inner) { inner.try_lock(); };
  static_assert(
      has_try_lock || requires(Inner inner) { inner.is_free(); }, "LockAdapter needs try_lock(), or else is_free()");

  template <Features Wanted>
  using TypesOf = std::conditional_t<includes(Declared, Wanted), Inner, Unsupported>;

 public:
  static constexpr Features features = Declared | (has_try_lock ? Features::try_lock : Features::none);
  static constexpr bool supports(Features wanted) { return includes(features, wanted); }

  using NotOwner = typename TypesOf<Features::misuse>::NotOwner;
  using Interrupted = typename TypesOf<Features::interrupt>::Interrupted;
  struct Thread {
    void interrupt() const {
      attach();
      inner.interrupt();
    }
    typename TypesOf<Features::interrupt>::Thread inner;
  };

  OtherLock() = default;
  OtherLock(const OtherLock&) = delete;
  OtherLock& operator=(const OtherLock&) = delete;
  ~OtherLock() { attach(); }

  void lock() {
    acquire(true, [&] { return inner_.lock(), true; });
  }

  bool try_lock() {
    if constexpr (has_try_lock) return acquire(false, [&] { return inner_.try_lock(); });
    end_for_lack_of(Features::try_lock);
  }

  bool try_lock_for(std::chrono::nanoseconds timeout) {
    if constexpr (supports(Features::timed))
      return acquire(timeout.count() > 0, [&] { return inner_.try_lock_for(timeout); });
    end_for_lack_of(Features::timed);
  }

  bool try_lock_until(std::chrono::steady_clock::time_point when) {
    const auto now = std::chrono::steady_clock::now();
    return try_lock_for(when > now ? when - now : std::chrono::nanoseconds::zero());
  }

  void unlock() {
    if (begin_owners_call()) {
      if (add_holds(this, -1) == 0) note_held(false);
    }
    inner_.unlock();  // Another thread may now destroy this.
  }

  std::size_t hold_count() const {
    attach();
    if constexpr (requires { inner_.hold_count(); }) return inner_.hold_count();
    return add_holds(this, 0);
  }

  // Whether a thread that has no hold could take the lock at once.
  bool is_free() {
    attach();
    if constexpr (has_try_lock) {
      return inner_.try_lock() && (inner_.unlock(), true);
    } else {
      return inner_.is_free();
    }
  }

  // Java and POSIX both let a wait end for no reason, so a return counts as notified only after a notification.
  void wait() {
    if constexpr (supports(Features::wait)) {
      while (!notified_during(true, [&] { inner_.wait(); })) {
      }
      return;
    }
    end_for_lack_of(Features::wait);
  }

  // For the suites, an early return counts as notified too, which shows a notification that was kept from before.
  // Scenarios do without: reading the clock orders memory.
  bool wait_for(std::chrono::nanoseconds timeout) {
    if constexpr (supports(Features::wait)) {
      using Clock = std::chrono::steady_clock;
      const bool timed = expect_block != nullptr;
      const Clock::time_point start = timed ? Clock::now() : Clock::time_point();
      return notified_during(timeout.count() > 0, [&] { inner_.wait_for(timeout); }) ||
             (timed && Clock::now() - start < timeout);
    }
    end_for_lack_of(Features::wait);
  }

  void notify_one() { notify(false); }
  void notify_all() { notify(true); }

  std::uint32_t identity_hash() {
    attach();
    if constexpr (supports(Features::hash)) return inner_.identity_hash();
    end_for_lack_of(Features::hash);
  }

  static Thread current_thread() {
    attach();
    if constexpr (supports(Features::interrupt)) return {Inner::current_thread()};
    end_for_lack_of(Features::interrupt);
  }

  static bool interrupted() {
    attach();
    if constexpr (supports(Features::interrupt)) return Inner::interrupted();
    end_for_lack_of(Features::interrupt);
  }

  // The rest is as in fastlock.hpp.
  static Form second_form() { return Form::plain; }
  static void set_up(Form, const BlockHooks& hooks) {
    features_of_lock = features;
    expect_block = hooks.expect;
    attach();
  }
  static void set_eager(bool) {}
  static std::string describe_threads() { return ""; }
  static std::string find_leftovers() { return ""; }

 private:
  static void attach() {
    if constexpr (supports(Features::attach)) {
      struct Detacher {
        ~Detacher() { Inner::detach_thread(); }
      };
      static constinit thread_local bool attached = false;
      if (std::exchange(attached, true)) return;
      Inner::attach_thread();
      static thread_local const Detacher detacher;
    }
  }

  // Tells the harness of a call that may block, for as long as it lasts.
  class ExpectedBlock {
   public:
    template <class MakeCheck>
    ExpectedBlock(bool may_block, MakeCheck make_check) : told_(may_block && expect_block != nullptr) {
      if (told_) expect_block(make_check());
    }
    ExpectedBlock(const ExpectedBlock&) = delete;
    ExpectedBlock& operator=(const ExpectedBlock&) = delete;
    ~ExpectedBlock() {
      if (told_) expect_block({});
    }

   private:
    bool told_;
  };

  // Scenarios have no use for it, and it would only lengthen their traces.
  void note_held(bool held) {
    if (expect_block != nullptr) held_.store(held, std::memory_order_relaxed);
  }
  bool is_held() const { return expect_block != nullptr && held_.load(std::memory_order_relaxed); }

  template <class Attempt>
  bool acquire(bool may_block, Attempt attempt) {
    attach();
    const bool reenters = add_holds(this, 0) > 0;
    if (reenters) need(Features::recursion);
    const ExpectedBlock block(may_block && !reenters && is_held(), watch_for_sleep_or_spin);
    if (!attempt()) return false;
    add_holds(this, 1);
    note_held(true);
    return true;
  }

  // Whether the caller is the owner. If not, the lock must refuse the call.
  bool begin_owners_call() {
    attach();
    if (add_holds(this, 0) > 0) return true;
    need(Features::misuse);
    return false;
  }

  template <class Wait>
  bool notified_during(bool may_block, Wait wait) {
    struct Regain {
      ~Regain() {
        if (lock != nullptr) lock->note_held(true);
      }
      OtherLock* lock;
    };
    const bool owner = begin_owners_call();
    const unsigned before = notifications_.load(std::memory_order_relaxed);
    if (owner) note_held(false);
    const Regain regain{owner ? this : nullptr};
    const ExpectedBlock block(owner && may_block, [this] { return [this] { return is_held() || is_free(); }; });
    wait();
    return notifications_.load(std::memory_order_relaxed) != before;
  }

  void notify(bool all) {
    if constexpr (supports(Features::wait)) {
      begin_owners_call();
      all ? inner_.notify_all() : inner_.notify_one();
      notifications_.store(notifications_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
      return;
    }
    end_for_lack_of(Features::wait);
  }

  static inline decltype(BlockHooks::expect) expect_block = nullptr;

  std::atomic<bool> held_{(attach(), false)};  // The lock's constructor may need an attached thread.
  std::atomic<unsigned> notifications_{0};
  mutable Inner inner_;
};

}  // namespace conformance
