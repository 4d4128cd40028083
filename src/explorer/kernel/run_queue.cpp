// Which threads can run, which wait for a futex or a deadline, and the virtual clock.
#include "explorer/kernel/run_queue.hpp"

#include <algorithm>
#include <utility>

namespace fastlock::explorer {
namespace {

constexpr Nanoseconds time_per_point = 100;

// The clock may jump to a near deadline, as if the running threads had been preempted. The bounds keep a generous
// time-out from firing in a correct program.
constexpr Nanoseconds longest_skip = 10'000'000;
constexpr Nanoseconds most_skipped = 50'000'000;

}  // namespace

ThreadId RunQueue::add_thread() {
  runnable_.push_back(static_cast<ThreadId>(wakenings_.size()));
  wakenings_.push_back(Wakening::none);
  return runnable_.back();
}

void RunQueue::exit_current() { std::erase(runnable_, current_); }

void RunQueue::block_current(Wait wait) {
  std::erase(runnable_, current_);
  wait.thread = current_;
  waits_.push_back(wait);
}

void RunQueue::make_runnable(ThreadId thread, Wakening why) {
  runnable_.insert(std::ranges::lower_bound(runnable_, thread), thread);
  wakenings_[thread] = why;
  ++wakening_count_;
}

std::uint32_t RunQueue::wake(Address futex, std::uint32_t most, std::uint32_t bitset) {
  std::uint32_t woken = 0;
  std::erase_if(waits_, [&](const Wait& wait) {
    if (woken == most || wait.futex != futex || (wait.bitset & bitset) == 0) return false;
    make_runnable(wait.thread, Wakening::woken);
    ++woken;
    return true;
  });
  return woken;
}

std::uint32_t RunQueue::requeue(Address from, Address to, std::uint32_t most) {
  std::uint32_t moved = 0;
  for (Wait& wait : waits_) {
    if (moved == most || wait.futex != from) continue;
    wait.futex = to;
    ++moved;
  }
  return moved;
}

RunQueue::Wakening RunQueue::take_wakening() { return std::exchange(wakenings_[current_], Wakening::none); }

Nanoseconds RunQueue::next_deadline() const {
  Nanoseconds next = never;
  for (const Wait& wait : waits_) next = std::min(next, wait.deadline);
  return next;
}

void RunQueue::pass_time(Nanoseconds time) {
  now_ += time;
  std::erase_if(waits_, [this](const Wait& wait) {
    if (wait.deadline > now_) return false;
    make_runnable(wait.thread, wait.futex == 0 ? Wakening::woken : Wakening::timed_out);
    return true;
  });
}

Nanoseconds RunQueue::read_clock() {
  // A program that keeps reading the clock is waiting for it, so it runs faster.
  pass_time(++clock_reads_ < 1000 ? time_per_point : 100 * time_per_point);
  return now_;
}

bool RunQueue::skip_to_deadline() {
  const Nanoseconds deadline = next_deadline();
  if (deadline == never) return false;
  pass_time(deadline - std::min(deadline, now_));
  return true;
}

bool RunQueue::pick(Turn turn, Choices& choices) {
  pass_time(time_per_point);
  if (runnable_.empty()) {
    if (!skip_to_deadline()) return false;
  } else if (const Nanoseconds gap = next_deadline() - now_; gap <= longest_skip && skipped_ + gap <= most_skipped &&
                                                             choices.choose(ChoiceKind::skip_time, current_) != 0) {
    skipped_ += gap;
    pass_time(gap);
  }
  const auto after = std::ranges::upper_bound(runnable_, current_);
  const ThreadId next_in_turn = after == runnable_.end() ? runnable_.front() : *after;
  current_ = choices.choose_thread(current_, turn, runnable_, turn == Turn::point ? current_ : next_in_turn);
  return true;
}

}  // namespace fastlock::explorer
