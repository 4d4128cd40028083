// The delays that move actors against each other. They come from the seed, and order no memory.
#include "harness/timing.hpp"

#include <thread>

namespace stress {
namespace {

using namespace std::chrono_literals;

constinit thread_local Pace this_pace;
constinit thread_local std::uint64_t random_state = 0;

}  // namespace

constinit thread_local std::atomic<bool>* cue_mark = nullptr;

void set_pace(Pace pace, std::uint64_t seed) {
  this_pace = pace;
  random_state = seed;
}

std::uint32_t random_below(std::uint32_t bound) {
  random_state += 0x9e3779b97f4a7c15;
  return static_cast<std::uint32_t>(((scramble(random_state) >> 32U) * bound) >> 32U);
}

void dawdle() {
  // A sleep, because a yield hands a whole time slice to any busy process.
  if (this_pace.naps && random_below(2) == 0) std::this_thread::sleep_for(1us * (1 + random_below(40)));
  if (this_pace.most_spins == 0) return;
  for (auto spins = random_below(this_pace.most_spins); spins > 0; --spins) asm volatile("");
}

std::chrono::nanoseconds short_time() {
  return 1ns * (1 + random_below(this_pace.naps ? 80'000 : 2'000 + 4 * this_pace.most_spins));
}

void back_off(int steps) {
  if (this_pace.naps || steps > 20'000) std::this_thread::sleep_for(10us);
}

void Cue::await() const {
  if (cue_mark) cue_mark->store(true, std::memory_order_relaxed);
  // Pairs with give(), so that the waiting actor may use what the other wrote before it.
  for (int steps = 0; !given_.load(std::memory_order_acquire); ++steps) back_off(steps);
  if (cue_mark) cue_mark->store(false, std::memory_order_relaxed);
}

}  // namespace stress
