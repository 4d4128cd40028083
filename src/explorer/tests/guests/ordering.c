// Programs whose verdict depends on the memory model. Most come as a faulty case and its fix.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "guest.h"

static atomic_int lock;
static volatile int counter;

static void increment_and_unlock_relaxed(void) {
  while (atomic_exchange_explicit(&lock, 1, memory_order_acquire)) continue;
  const int seen = counter;  // The trace names this load,
  counter = seen + 1;        // this store,
  STORE(&lock, 0, relaxed);  // and this unlock.
}

static void increment_and_release(void) {
  while (atomic_exchange_explicit(&lock, 1, memory_order_acquire)) continue;
  ++counter;
  STORE(&lock, 0, release);
}

static void spin_lock_without_release(void) {
  together(increment_and_unlock_relaxed, increment_and_unlock_relaxed);
  CHECK(counter == 2);
}

static void spin_lock(void) {
  together(increment_and_release, increment_and_release);
  CHECK(counter == 2);
}

static void increment(void) { ++counter; }

static void no_lock(void) {
  together(increment, increment);
  CHECK(counter == 2);
}

// On x86, this is one instruction.
static void add_in_place(void) {
  static int sum;
  sum += 1;
  __asm__ volatile("" ::: "memory");
  if (atomic_fetch_add(&lock, 1) == 1) CHECK(sum == 2);
}

static void no_lock_prefix(void) { together(add_in_place, add_in_place); }

// The same race, hidden among many other places to switch threads.
static void increment_among_noise(void) {
  for (int i = 0; i < 150; ++i) {
    if (i == 149) increment();
    atomic_fetch_add_explicit(&lock, 1, memory_order_relaxed);
  }
}

static void no_lock_among_noise(void) {
  together(increment_among_noise, increment_among_noise);
  CHECK(counter == 2);
}

// Store buffering: each thread raises its flag and looks at the other's.
static atomic_int flags[2];
static int saw[2];

static void raise_and_look(int me, void (*fence)(void)) {
  STORE(&flags[me], 1, relaxed);
  fence();
  saw[me] = LOAD(&flags[1 - me], relaxed);
}

static void compiler_fence(void) { atomic_signal_fence(memory_order_seq_cst); }
static void full_fence(void) { atomic_thread_fence(memory_order_seq_cst); }
static void every_cpu_fence(void) { CHECK(syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0); }
static void first_unfenced(void) { raise_and_look(0, compiler_fence); }
static void first_fenced(void) { raise_and_look(0, full_fence); }
static void second_fenced(void) { raise_and_look(1, full_fence); }
static void second_fencing_both(void) { raise_and_look(1, every_cpu_fence); }

static void dekker_with_one_fence(void) {
  together(first_unfenced, second_fenced);
  CHECK(saw[0] || saw[1]);
}

static void dekker(void) {
  together(first_fenced, second_fenced);
  CHECK(saw[0] || saw[1]);
}

static void dekker_with_membarrier(void) {
  CHECK(syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0);
  together(first_unfenced, second_fencing_both);
  CHECK(saw[0] || saw[1]);
}

// The same shape around a futex: the sleeper's look at the flag is the kernel's.
static atomic_int sleepers;

static void sleep_until_raised(void) {
  STORE(&sleepers, 1, relaxed);
  full_fence();
  while (!LOAD(&flags[0], relaxed)) syscall(SYS_futex, &flags[0], FUTEX_WAIT_PRIVATE, 0, NULL);
}

static void raise_and_wake(void (*fence)(void)) {
  STORE(&flags[0], 1, relaxed);
  fence();
  if (LOAD(&sleepers, relaxed)) syscall(SYS_futex, &flags[0], FUTEX_WAKE_PRIVATE, 1);
}

static void wake_unfenced(void) { raise_and_wake(compiler_fence); }
static void wake_fenced(void) { raise_and_wake(full_fence); }
static void futex_without_fence(void) { together(sleep_until_raised, wake_unfenced); }
static void futex_with_fence(void) { together(sleep_until_raised, wake_fenced); }

// Publication: an address dependency orders the reader, even through the stack. A branch does not.
static atomic_int payload;
static atomic_int* _Atomic published;

static void publish(void) {
  STORE(&payload, 42, relaxed);
  STORE(&published, &payload, release);
}

static void read_through_pointer(void) {
  atomic_int* volatile spilled = LOAD(&published, relaxed);
  if (spilled) CHECK(LOAD(spilled, relaxed) == 42);
}

static void read_after_branch(void) {
  if (LOAD(&published, relaxed)) CHECK(LOAD(&payload, relaxed) == 42);
}

static void address_dependency(void) { together(publish, read_through_pointer); }
static void control_dependency(void) { together(publish, read_after_branch); }

// Load buffering: it shows only if a load runs after a later store.
static volatile int64_t words[2];
static int64_t results[2];

static void load_then_store(int me) {
  const int64_t value = words[me];
  words[1 - me] = -1;
  results[me] = value;
}

static void first_load_then_store(void) { load_then_store(0); }
static void second_load_then_store(void) { load_then_store(1); }

static void load_buffering(void) {
  together(first_load_then_store, second_load_then_store);
  CHECK(results[0] != -1 || results[1] != -1);
}

// Mixed sizes: a lock in one half of a word, against updates of the whole word.
static union {
  _Atomic uint64_t whole;
  _Atomic uint32_t halves[2];
} header;

static void lock_half_then_update_whole(void) {
  while (atomic_exchange_explicit(&header.halves[0], 1, memory_order_acquire)) continue;
  ++counter;
  STORE(&header.halves[0], 0, release);
  atomic_fetch_add_explicit(&header.whole, 1ULL << 32, memory_order_relaxed);
}

static void mixed_sizes(void) {
  together(lock_half_then_update_whole, lock_half_then_update_whole);
  CHECK(counter == 2 && header.whole == 2ULL << 32);
}

MAIN(CASE(spin_lock_without_release), CASE(spin_lock), CASE(no_lock), CASE(no_lock_prefix), CASE(no_lock_among_noise),
     CASE(dekker_with_one_fence), CASE(dekker), CASE(dekker_with_membarrier), CASE(address_dependency),
     CASE(control_dependency), CASE(load_buffering), CASE(mixed_sizes), CASE(futex_without_fence),
     CASE(futex_with_fence))
