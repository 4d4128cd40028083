// Faults whose reports could mislead. A comment marks each line that a test looks for.
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe.h"

static atomic_int lock_word;
static volatile int depth;
static volatile int counter;

// The accesses to `depth` lie between the lock and the load that goes wrong, and are innocent.
static void add_with_weak_retry(void) {
  if (atomic_exchange_explicit(&lock_word, 1, memory_order_acquire)) {
    while (atomic_exchange_explicit(&lock_word, 1, memory_order_relaxed)) continue;  // The retry.
  }
  ++depth;
  ++counter;
  --depth;
  atomic_exchange_explicit(&lock_word, 0, memory_order_release);
}

static void retry_without_acquire(void) {
  together(add_with_weak_retry, add_with_weak_retry);
  CHECK(counter == 2);
}

static volatile int flag;

static void send_plainly(void) {
  counter = 1;
  flag = 1;  // The plain send.
}

static void receive_plainly(void) {
  if (flag) CHECK(counter == 1);  // The plain receipt.
}

static void no_barrier_at_all(void) { together(send_plainly, receive_plainly); }

static void count_long(void) {
  for (int round = 0; round < 3000; ++round) {
    const int before = counter;  // The long load.
    counter = before + 1;
  }
}

// Only switches for fairness are needed.
static void long_race(void) {
  together(count_long, count_long);
  CHECK(counter == 6000);
}

static void set_twice(void) {
  flag = 1;
  flag = 2;
}

// With no forced switch it aborts too, but elsewhere.
static void abort_in_either_place(void) {
  if (flag == 1) abort();  // The rare abort.
  sched_yield();
  raise(SIGABRT);
}

static void two_aborts(void) { together(set_twice, abort_in_either_place); }

static __attribute__((noinline)) void sleep_unless_set(void) { syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 0, 0); }

static __attribute__((noinline)) void await_flag(void) {
  while (!flag) sleep_unless_set();
}

static void work_then_await(void) {
  await_flag();
  ++counter;
}

static void set_early_then_work(void) {
  flag = 1;  // The early store.
  for (int round = 0; round < 100; ++round) depth = round;
}

static void early_fault(void) {
  struct Actor waiter;
  start(&waiter, work_then_await);
  struct Actor setter;
  start(&setter, set_early_then_work);
  while (depth != 99) sched_yield();
  join(&waiter);
}

static sem_t posts;
static int posts_seen;
static int flag_seen;

// The load of `depth` lies between the store and the library's load, and is innocent.
static void set_then_count_posts(void) {
  flag = 1;  // The unfenced store.
  if (depth == 0) sem_getvalue(&posts, &posts_seen);
}

static void post_then_look(void) {
  sem_post(&posts);
  atomic_thread_fence(memory_order_seq_cst);
  flag_seen = flag;
  depth = 0;  // Only shared memory is under suspicion.
}

static void load_in_a_library(void) {
  sem_init(&posts, 0, 0);
  together(set_then_count_posts, post_then_look);
  CHECK(posts_seen || flag_seen);
}

static void spin_on_flag(void) {
  while (!flag) continue;
}

static void endless_spin(void) { together(spin_on_flag, spin_on_flag); }

static void add_once(void) {
  const int before = counter;  // The short load.
  counter = before + 1;
}

static void long_after_the_check(void) {
  together(add_once, add_once);
  CHECK(counter == 2);
  for (volatile int round = 0; round < 300000; ++round) continue;
}

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;
static atomic_int countdown = 3;

static void count_down(void) {
  if (atomic_fetch_sub(&countdown, 1) == 1) syscall(SYS_futex, &countdown, FUTEX_WAKE_PRIVATE, 1);
}

static void lock_both(pthread_mutex_t* first, pthread_mutex_t* second) {
  pthread_mutex_lock(first);
  sched_yield();
  pthread_mutex_lock(second);
  pthread_mutex_unlock(second);
  pthread_mutex_unlock(first);
  count_down();
}
static void lock_rightwards(void) { lock_both(&left, &right); }
static void lock_leftwards(void) { lock_both(&right, &left); }

// The countdown is correct, though it changes while the main thread sleeps on it.
static void cycle_beside_a_countdown(void) {
  struct Actor actors[3];
  start(&actors[0], count_down);
  start(&actors[1], lock_rightwards);
  start(&actors[2], lock_leftwards);
  for (int seen = countdown; seen != 0; seen = countdown) syscall(SYS_futex, &countdown, FUTEX_WAIT_PRIVATE, seen, 0);
}

static void before_any_thread(void) { CHECK(flag); }

MAIN(CASE(retry_without_acquire), CASE(no_barrier_at_all), CASE(long_race), CASE(two_aborts), CASE(early_fault),
     CASE(load_in_a_library), CASE(endless_spin), CASE(long_after_the_check), CASE(cycle_beside_a_countdown),
     CASE(before_any_thread))
