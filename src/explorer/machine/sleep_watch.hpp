// Proves that threads which keep sleeping and looking will never see what they wait for.
//
// A sleeper is stuck once its state at a sleep has repeated, while nothing has happened but such sleeps, and shared
// memory has been the same whenever every thread was idle.
#pragma once

#include <utility>
#include <vector>

#include "explorer/machine/state_cycle.hpp"

namespace fastlock::explorer {

class SleepWatch {
 public:
  // Something happened that a sleeper might notice, or one has looked at a clock.
  void progress() {
    sleeps_ = 0;
    sleepers_.clear();
  }
  void count_sleep() { ++sleeps_; }
  bool watching() const { return sleeps_ > 8; }

  void note_change(ThreadId thread, std::uint64_t hash, bool is_shared) {
    if (!watching()) return;
    sleeper(thread).memory ^= hash;
    if (is_shared) shared_ ^= hash;
  }
  void sample(ThreadId thread, std::uint64_t registers) { sleeper(thread).sample(registers); }

  // `shared_cells` counts those that are known to be shared.
  void note_that_all_are_idle(std::size_t shared_cells) {
    if (std::exchange(shared_when_idle_, shared_ + shared_cells) != shared_ + shared_cells) sleepers_.clear();
  }
  // The count outlasts any run of old values that the memory model can give.
  bool stuck(ThreadId thread) const {
    return thread < sleepers_.size() && sleepers_[thread].repeats && sleepers_[thread].samples >= 32;
  }

 private:
  StateCycle& sleeper(ThreadId thread) {
    if (sleepers_.size() <= thread) sleepers_.resize(thread + 1U);
    return sleepers_[thread];
  }

  std::uint64_t sleeps_ = 0;
  std::uint64_t shared_ = 0;
  std::uint64_t shared_when_idle_ = 0;
  std::vector<StateCycle> sleepers_;
};

}  // namespace fastlock::explorer
