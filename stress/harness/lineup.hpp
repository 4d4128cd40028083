// Starts the actors of each sample together, and notices whether they overlapped.
#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>

namespace stress {

constexpr std::size_t most_actors = 4;

// Holds threads until all have arrived. It spins first, so that they leave at nearly the same time.
class Gate {
 public:
  explicit Gate(std::size_t threads) : threads_(threads) {}

  void pass(bool spin_first) {
    std::unique_lock held(mutex_);
    const unsigned round = round_.load(std::memory_order_relaxed);
    if (++arrived_ == threads_) {
      arrived_ = 0;
      round_.store(round + 1, std::memory_order_release);
      held.unlock();
      opened_.notify_all();
      return;
    }
    held.unlock();
    // Pairs with the store above, whose thread took the mutex after every other.
    const auto is_open = [&] { return round_.load(std::memory_order_acquire) != round; };
    for (int spins = spin_first ? 50'000 : 0; spins > 0; --spins) {
      if (is_open()) return;
    }
    held.lock();
    opened_.wait(held, is_open);
  }

 private:
  std::atomic<unsigned> round_{0};
  std::size_t threads_;
  std::size_t arrived_ = 0;
  std::mutex mutex_;
  std::condition_variable opened_;
};

// Every access here is relaxed: a fence between samples would hide the reorderings that the scenarios look for.
class Lineup {
 public:
  explicit Lineup(std::size_t actors) : actors_(actors) {}

  // Before a batch, while no actor runs.
  void reset() {
    for (auto& place : places_) {
      place.step.store(absent, std::memory_order_relaxed);
      place.given_up_at.fill(never);
    }
  }

  // Waits for every other actor that is moving. One that has lost its core costs a single bounded wait.
  void arrive(std::size_t actor, std::size_t sample) {
    places_[actor].step.store(arrived_at(sample), std::memory_order_relaxed);
    for (std::size_t other = 0; other < actors_; ++other) {
      if (other != actor) wait_for(other, arrived_at(sample), places_[actor].given_up_at[other]);
    }
  }

  void start(std::size_t actor, std::size_t sample) {
    places_[actor].step.store(arrived_at(sample) + 1, std::memory_order_relaxed);
  }

  // The actor sets this while it waits for a cue.
  std::atomic<bool>& cue_mark(std::size_t actor) { return places_[actor].awaits_cue; }

  // Whether another actor is in the same sample, and past any wait for a cue. Of two that overlap, the first to finish
  // sees the other.
  bool finish(std::size_t actor, std::size_t sample) {
    bool overlapped = false;
    for (std::size_t other = 0; other < actors_; ++other) {
      overlapped = overlapped || (other != actor && step_of(other) == arrived_at(sample) + 1 &&
                                  !cue_mark(other).load(std::memory_order_relaxed));
    }
    places_[actor].step.store(arrived_at(sample + 1), std::memory_order_relaxed);
    return overlapped;
  }

 private:
  static constexpr long absent = -1;
  static constexpr long never = -2;

  struct Place {
    alignas(128) std::atomic<long> step{absent};
    std::atomic<bool> awaits_cue{false};
    alignas(128) std::array<long, most_actors> given_up_at{};  // The step at which each other actor seemed stuck.
  };

  static long arrived_at(std::size_t sample) { return 2 * static_cast<long>(sample); }
  long step_of(std::size_t actor) const { return places_[actor].step.load(std::memory_order_relaxed); }

  void wait_for(std::size_t other, long wanted, long& given_up_at) const {
    constexpr int patience = 30'000;
    long last = step_of(other);
    for (int spins = 0; last < wanted && last != given_up_at; ++spins) {
      if (const long step = step_of(other); step != last) {
        last = step;
        spins = 0;
      } else if (spins == patience) {
        given_up_at = last;
      }
    }
  }

  std::size_t actors_;
  std::array<Place, most_actors> places_;
};

}  // namespace stress
