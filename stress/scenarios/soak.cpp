// A soak: sixteen threads, twelve of them short-lived, do random things to 256 objects.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <thread>
#include <vector>

#include "harness/lock_under_test.hpp"

namespace stress::soak {
namespace {

struct Object : Counter {
  std::uint32_t hash = 0;
};

struct State {
  // Samples grow, so that the first is small enough for the explorer, and a long run starts few threads: qemu-aarch64
  // leaks memory for each.
  static inline unsigned samples_made = 0;
  unsigned age = samples_made++;
  unsigned steps = 4U << std::min(age < 4 ? age : 4 + age / 16, 14U);
  unsigned new_threads = age == 0 ? 0 : 3;

  std::array<Object, 256> objects;
  std::atomic<int> updates{0};
  std::atomic<int> errors{0};
};

// Half of the picks go to four hot objects.
std::uint32_t pick_from(std::uint32_t first) {
  return first + random_below(first < 4 && random_below(2) == 0 ? 4 - first : 256 - first);
}

bool acquire(Lock& lock) {
  const auto way = random_below(8);
  if (way == 0 && Lock::supports(Features::try_lock)) return lock.try_lock();
  if (way == 1 && Lock::supports(Features::timed)) return lock.try_lock_for(short_time());
  lock.lock();
  return true;
}

// Nested visits go to the same object or a later one, so the threads cannot deadlock. Returns its updates.
int visit(State& state, std::uint32_t index, bool outermost) {
  Object& object = state.objects[index];
  const std::uint32_t hash = random_below(4) == 0 && Lock::supports(Features::hash) ? object.lock.identity_hash() : 0;
  if (!acquire(object.lock)) return 0;
  const Held held(object.lock, std::adopt_lock);
  if (object.hash == 0) object.hash = hash;
  if (hash != 0 && hash != object.hash) state.errors.fetch_add(1, std::memory_order_relaxed);
  add_one(object.value);
  const auto next = random_below(16);
  if (next == 0 && outermost && Lock::supports(Features::wait)) object.lock.wait_for(short_time());
  if (next == 1 && Lock::supports(Features::wait)) object.lock.notify_all();
  if (next < 10) return 1;
  const std::uint32_t inner = pick_from(index);
  return inner != index || Lock::supports(Features::recursion) ? 1 + visit(state, inner, false) : 1;
}

void wander(State& state, std::uint64_t seed) {
  set_pace({.most_spins = 64}, seed);
  int updates = 0;
  for (unsigned step = 0; step < state.steps; ++step) updates += visit(state, pick_from(0), true);
  state.updates.fetch_add(updates, std::memory_order_relaxed);
}

int crowd(State& state) {
  std::vector<std::jthread> threads(state.new_threads);
  for (auto& thread : threads) thread = std::jthread(wander, std::ref(state), random_below(~0U));
  wander(state, random_below(~0U));
  return 0;
}

int count_faults(State& state) {
  int counted = 0;
  for (Object& object : state.objects) counted += count_if_free(object);
  return state.errors + std::abs(state.updates - counted);
}

const Scenario scenario(actors(crowd, crowd, crowd, crowd).then(count_faults),
                        {{{0, 0, 0, 0, 0}, acceptable, "no update is lost, no hash changes and no lock stays held"}},
                        {.schedules = 20, .enough_overlaps = 1});

}  // namespace
}  // namespace stress::soak
