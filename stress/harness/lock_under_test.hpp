// What a scenario includes: the harness, and the lock as the behavioural suites see it.
#pragma once

#include <mutex>

#include "adapters/adapter.hpp"
#include "harness/sampler.hpp"
#include "harness/scenario.hpp"
#include "harness/timing.hpp"

// A program for a user's lock has these twice: with the lock itself, and with the lock linked in.
#ifdef FASTLOCK_LINKED_LOCK
#define STRESS_LOCK_NAMESPACE stress::inline linked
#else
#define STRESS_LOCK_NAMESPACE stress
#endif

namespace STRESS_LOCK_NAMESPACE {

using Lock = conformance::Adapter;
using Held = std::lock_guard<Lock>;
using enum Expect;

// For an outcome that fastlock's protocol has, and that another correct lock need not have.
#if defined(FASTLOCK_ADAPTER_HEADER) || defined(FASTLOCK_LINKED_LOCK)
constexpr Expect interesting_for_fastlock = acceptable;
#else
constexpr Expect interesting_for_fastlock = interesting;
#endif

// A lock, and the plain variable that it guards.
struct Counter {
  Lock lock;
  int value = 0;
};

// Reads, dawdles and writes, so that a second thread in the section loses an update. Returns the new value.
[[gnu::noinline]] int add_one(int& value);

// An actor: add_one() under the lock.
[[gnu::noinline]] int increment(Counter& counter);

// Sends a held lock through its heavyweight form, with a wait that ends at once.
[[gnu::noinline]] void inflate(Lock& lock);

// For a final check: the count, or -1 if somebody still holds the lock.
[[gnu::noinline]] int count_if_free(Counter& counter);

// Once, before the scenario runs. Fills in the steps around each batch. A watched run prints the thread dump if it
// hangs.
void set_up_lock(const Scenario& scenario, Sampling& sampling, bool watched);

}  // namespace STRESS_LOCK_NAMESPACE
