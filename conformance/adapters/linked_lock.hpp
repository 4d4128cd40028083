// A user's lock behind functions that are linked in, so that the code which calls them never sees the user's headers.
// That code is compiled once for all of a project's locks, and an edit to a lock leaves it as it is.
//
// It has the members of OtherLock, and like it orders no memory.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>

#include "support/block_hooks.hpp"
#include "support/features.hpp"
#include "support/form.hpp"

namespace conformance {

class LinkedLock {
 public:
  static bool supports(Features wanted);

  struct NotOwner : std::exception {};
  struct Interrupted : std::exception {};
  class Thread {
   public:
    Thread();
    Thread(const Thread& other);
    Thread& operator=(const Thread& other);
    ~Thread();
    void interrupt() const;

   private:
    friend LinkedLock;
    struct Own;
    Own* own_;
  };

  LinkedLock();
  LinkedLock(const LinkedLock&) = delete;
  LinkedLock& operator=(const LinkedLock&) = delete;
  ~LinkedLock();

  void lock();
  bool try_lock();
  bool try_lock_for(std::chrono::nanoseconds timeout);
  bool try_lock_until(std::chrono::steady_clock::time_point when);
  void unlock();
  std::size_t hold_count() const;
  bool is_free();

  void wait();
  bool wait_for(std::chrono::nanoseconds timeout);
  void notify_one();
  void notify_all();

  std::uint32_t identity_hash();

  static Thread current_thread();
  static bool interrupted();

  // The rest is as in fastlock.hpp.
  static Form second_form() { return Form::plain; }
  static void set_up(Form form, const BlockHooks& hooks);
  static void set_eager(bool) {}
  static std::string describe_threads() { return ""; }
  static std::string find_leftovers() { return ""; }
  static void begin_case() {}
  static std::string end_case() { return ""; }

 private:
  // In a heap block of its own, the explorer can name the members of the lock, and those of what lies around this.
  struct Own;
  Own* own_;
};

}  // namespace conformance
