// Which threads can run, which wait for a futex or a deadline, and the virtual clock.
#pragma once

#include <optional>
#include <vector>

#include "explorer/core/choices.hpp"

namespace fastlock::explorer {

using Nanoseconds = std::uint64_t;
constexpr Nanoseconds never = ~Nanoseconds{0};

struct Wait {
  Address futex = 0;  // 0 for a sleep.
  std::uint32_t expected = 0;
  std::uint32_t bitset = 0;
  Nanoseconds deadline = never;
  ThreadId thread = 0;
};

class RunQueue {
 public:
  enum class Wakening : std::uint8_t { none, woken, timed_out };

  ThreadId add_thread();
  std::size_t thread_count() const { return wakenings_.size(); }
  ThreadId current() const { return current_; }
  const std::vector<ThreadId>& runnable() const { return runnable_; }
  const std::vector<Wait>& waits() const { return waits_; }

  void exit_current();
  void block_current(Wait wait);

  // Both take waiters in the order in which they came, and return how many.
  std::uint32_t wake(Address futex, std::uint32_t most, std::uint32_t bitset = ~0U);
  std::uint32_t requeue(Address from, Address to, std::uint32_t most);

  // Why the current thread's wait ended, if it has not run since.
  Wakening take_wakening();
  std::uint64_t wakenings() const { return wakening_count_; }

  // Makes the next thread current. False if no thread can ever run again.
  bool pick(Turn turn, Choices& choices);

  Nanoseconds now() const { return now_; }
  Nanoseconds read_clock();
  void pass_time(Nanoseconds time);
  bool skip_to_deadline();  // False if there is none.

 private:
  void make_runnable(ThreadId thread, Wakening why);
  Nanoseconds next_deadline() const;

  ThreadId current_ = 0;
  std::vector<ThreadId> runnable_{0};  // Sorted.
  std::vector<Wait> waits_;
  std::vector<Wakening> wakenings_{Wakening::none};
  std::uint64_t wakening_count_ = 0;
  Nanoseconds now_ = 1'000'000'000'000;
  Nanoseconds skipped_ = 0;
  std::uint64_t clock_reads_ = 0;
};

}  // namespace fastlock::explorer
