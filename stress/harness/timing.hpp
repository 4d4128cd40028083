// The delays that move actors against each other. They come from the seed, and order no memory.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace stress {

// How the calling thread spends a delay.
struct Pace {
  std::uint32_t most_spins = 0;
  bool naps = false;  // Leaves the core, so that actors interleave even if they have only one between them.
};

// A thread that never calls this has no delays, which suits the explorer.
void set_pace(Pace pace, std::uint64_t seed);

// The calling thread's next pseudo-random number below the bound.
std::uint32_t random_below(std::uint32_t bound);

// Marks a place where a delay opens a window for another actor.
[[gnu::noinline]] void dawdle();

// A time-out about as long as a delay, so that it races.
std::chrono::nanoseconds short_time();

// One step of a loop that waits for another actor, after this many earlier steps.
[[gnu::noinline]] void back_off(int steps);

// Lets one actor start its step once another has reached a given point.
class Cue {
 public:
  void give() { given_.store(true, std::memory_order_release); }
  [[gnu::noinline]] void await() const;

 private:
  std::atomic<bool> given_{false};
};

// Where the calling thread's actor shows that it is only waiting for a cue, which is no overlap. It may be null.
extern constinit thread_local std::atomic<bool>* cue_mark;

// Runs part of an actor in a thread of its own, and waits for that to end.
template <class Part>
void in_new_thread(Part part) {
  std::thread([&part, mark = cue_mark] {
    cue_mark = mark;
    part();
  }).join();
}

// A good 64-bit mix (SplitMix64's).
constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31U);
}

}  // namespace stress
