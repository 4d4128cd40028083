// fastlock, as the behavioural cases see a lock. They use nothing else of it, so that other locks can run them too.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>

#include <fastlock/fastlock.hpp>

#include "support/block_hooks.hpp"
#include "support/callback.hpp"
#include "support/features.hpp"
#include "support/form.hpp"

namespace conformance {

class Adapter {
 public:
  static constexpr bool supports(Features) { return true; }

  using NotOwner = fastlock::IllegalMonitorState;
  using Interrupted = fastlock::Interrupted;
  using Thread = fastlock::ThreadHandle;  // Has interrupt().

  void lock() { form == Form::plain ? header_.lock() : lock_in_form(); }
  void unlock() { form == Form::plain ? header_.unlock() : unlock_in_form(); }
  bool try_lock() { return header().try_lock(); }
  bool try_lock_for(std::chrono::nanoseconds timeout) {
    return may_block([&] { return header().try_lock_for(timeout); });
  }
  bool try_lock_until(std::chrono::steady_clock::time_point when) {
    return may_block([&] { return header().try_lock_until(when); });
  }
  std::size_t hold_count() const { return header_.hold_count(); }

  void wait() {
    may_block([&] { return header().wait(), true; });
  }
  // False on a time-out.
  bool wait_for(std::chrono::nanoseconds timeout) {
    return may_block([&] { return header().wait_for(timeout) == std::cv_status::no_timeout; });
  }
  void notify_one() { header().notify_one(); }
  void notify_all() { header().notify_all(); }

  std::uint32_t identity_hash() { return header().identity_hash(); }

  static Thread current_thread() {
    if (form == Form::on_fibers) mount_own_fiber();
    return Thread::current();
  }
  static bool interrupted() { return fastlock::interrupted(); }

  // In which each case also runs, in this mode.
  static Form second_form();
  // Once, before any lock is used.
  static void set_up(Form a_form, const BlockHooks& hooks);
  // An eager lock blocks at once. Call it while no thread uses a lock.
  static void set_eager(bool eager);
  // For a hang.
  static std::string describe_threads();
  // What should be gone while no thread uses a lock, or "".
  static std::string find_leftovers();

  // Around each case. end_case() returns what is wrong with the way that it ran, or "".
  static void begin_case();
  static std::string end_case();
  // For a case that ends a thread while it holds locks.
  static void expect_monitors_left(std::size_t count);

 private:
  // For every call but a Guard's own end and hold_count(), which even an uncontended lock and unlock make.
  fastlock::Header& header() {
    if (in_case_of_second_form) form == Form::scoped ? note_stack_lock() : mount_own_fiber();
    return header_;
  }
  void note_stack_lock() const;
  void lock_in_form();
  void unlock_in_form();

  template <class Call>
  static bool may_block(Call call) {
    return form == Form::on_fibers ? call_on_fiber(call) : call();
  }
  // The calling thread's fiber stays mounted between calls. Only this runs on that fiber's stack.
  static bool call_on_fiber(const Callback<bool()>& call);
  static void mount_own_fiber();

  static inline Form form = Form::plain;
  static inline bool in_case_of_second_form = false;  // A scenario is scoped too, but is no case.
  fastlock::Header header_;
};

}  // namespace conformance
