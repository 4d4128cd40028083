// The workloads that wait and notify.
#pragma once

#include <cstdint>
#include <thread>
#include <type_traits>
#include <vector>

#include "locks.hpp"
#include "workload.hpp"

namespace bench {

template <class Lock>
inline constexpr bool notifies_late = std::is_same_v<Lock, LateConditionVariable>;

template <class Held, class Predicate>
void wait_until(Held& held, Predicate ready) {
  while (!ready()) held.wait();
}

// An iteration is a round trip: two notifications and two wake-ups.
template <class Lock>
void ping_pong(benchmark::State& state, const Parameters&) {
  alignas(own_lines) Lock lock;
  bool servers_turn = true;
  bool over = false;
  // Returns whether the game goes on.
  const auto play = [&](bool server, bool last) {
    bool goes_on = false;
    {
      typename Lock::Held held(lock);
      wait_until(held, [&] { return servers_turn == server; });
      servers_turn = !server;
      over = over || last;
      goes_on = !over;
      if constexpr (!notifies_late<Lock>) lock.notify_one();
    }
    if constexpr (notifies_late<Lock>) lock.notify_one();
    return goes_on;
  };

  const std::jthread partner([&] {
    while (play(false, false)) {
    }
  });
  play(true, false);
  for ([[maybe_unused]] auto iteration : state) play(true, false);
  play(true, true);
}

// A barrier, whose last thread wakes the others. An iteration lasts until they have all woken and arrived again.
template <class Lock>
void notify_all(benchmark::State& state, const Parameters& parameters) {
  alignas(own_lines) Lock lock;
  std::size_t waiting = 0;
  std::uint64_t generation = 0;
  bool over = false;
  // Returns whether there is another round.
  const auto arrive = [&](bool last) {
    {
      typename Lock::Held held(lock);
      if (over) return false;
      if (!last && waiting < parameters.count) {
        ++waiting;
        wait_until(held, [&, mine = generation] { return generation != mine; });
        return true;
      }
      over = last;
      waiting = 0;
      ++generation;
      if constexpr (!notifies_late<Lock>) lock.notify_all();
    }
    if constexpr (notifies_late<Lock>) lock.notify_all();
    return true;
  };

  std::vector<std::jthread> others(parameters.count);
  for (std::jthread& other : others) {
    other = std::jthread([&] {
      while (arrive(false)) {
      }
    });
  }
  arrive(false);
  for ([[maybe_unused]] auto iteration : state) arrive(false);
  arrive(true);
}

}  // namespace bench
