/* The C interface, from C11. With --list it names its cases, and with one of those names it runs that case. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include <fastlock/fastlock.h>

#include "check.h"

static fastlock_header first = FASTLOCK_HEADER_INIT;
static fastlock_header second = FASTLOCK_HEADER_INIT;
static atomic_int blocks;
static atomic_int wakes;

static fastlock_mode mode(void) {
  const char* name = getenv("FASTLOCK_MODE"); /* NOLINT(concurrency-mt-unsafe): nothing sets it. */
  if (name != NULL && strcmp(name, "heavy") == 0) return FASTLOCK_MODE_HEAVY;
  return name != NULL && strcmp(name, "legacy") == 0 ? FASTLOCK_MODE_LEGACY : FASTLOCK_MODE_LIGHTWEIGHT;
}

static void count_block(void* context) { atomic_fetch_add((atomic_int*)context, 1); }
static void count_wake(void* context) { atomic_fetch_add(&wakes, context == &blocks); }

static void configure_hooks(void) {
  const fastlock_options options = {
      .mode = mode(), .before_block = count_block, .after_block = count_wake, .context = &blocks};
  CHECK(fastlock_configure(&options) == FASTLOCK_OK);
}

static pthread_t start(void* (*body)(void*)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
  return thread;
}

static pthread_t start_until_blocked(void* (*body)(void*)) {
  const int before = blocks;
  const pthread_t thread = start(body);
  while (blocks == before) sched_yield();
  return thread;
}

static void finish(pthread_t thread) { CHECK(pthread_join(thread, NULL) == 0); }

static bool error_is(fastlock_status status, const char* name, const char* message_part) {
  return strcmp(fastlock_status_name(status), name) == 0 && strstr(fastlock_last_error(), message_part) != NULL;
}

static int64_t now_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void* fail_to_lock(void* unused) {
  CHECK(fastlock_try_lock(&first) == FASTLOCK_BUSY);
  CHECK(fastlock_try_lock_for(&first, INT64_MIN) == FASTLOCK_TIMED_OUT);
  CHECK(fastlock_try_lock_for(&first, 100000) == FASTLOCK_TIMED_OUT);
  const int64_t deadline = now_on(CLOCK_REALTIME) + 1000000;
  CHECK(fastlock_try_lock_until(&first, FASTLOCK_CLOCK_REALTIME, deadline) == FASTLOCK_TIMED_OUT);
  CHECK(now_on(CLOCK_REALTIME) >= deadline && fastlock_hold_count(&first) == 0);
  return unused;
}

static void* pass_through(void* unused) {
  CHECK(fastlock_lock(&first) == FASTLOCK_OK && fastlock_unlock(&first) == FASTLOCK_OK);
  return unused;
}

static void locks_and_guards(void) {
  static const fastlock_state guarded[] = {FASTLOCK_FAST_LOCKED, FASTLOCK_STACK_LOCKED, FASTLOCK_INFLATED};
  fastlock_guard guard;
  uint32_t hash = 0;
  configure_hooks();
  CHECK(sizeof first == 8 && _Alignof(fastlock_header) == 8);
  CHECK(fastlock_init(&first, FASTLOCK_MAX_PAYLOAD) == FASTLOCK_OK);
  CHECK(fastlock_guard_enter(&guard, &first) == FASTLOCK_OK);
  CHECK(fastlock_header_state(&first) == guarded[mode()] && fastlock_payload(&first) == FASTLOCK_MAX_PAYLOAD);
  finish(start(fail_to_lock));
  /* A time-out may pass before its thread inflates the header. A thread that blocks has inflated it. */
  const pthread_t contender = start_until_blocked(pass_through);
  CHECK(fastlock_lock(&first) == FASTLOCK_OK && fastlock_hold_count(&first) == 2);
  CHECK(fastlock_identity_hash(&first, &hash) == FASTLOCK_OK && hash != 0);
  CHECK(fastlock_set_payload(&first, 5) == FASTLOCK_OK);
  CHECK(fastlock_unlock(&first) == FASTLOCK_OK && fastlock_guard_exit(&guard) == FASTLOCK_OK);
  finish(contender);
  CHECK(first.word == ((uint64_t)hash << 33 | 5 << 8));
  const fastlock_stats stats = fastlock_get_stats();
  CHECK(stats.live_monitors == 0 && stats.deflations == stats.inflations.contention + stats.inflations.mode);
  CHECK(stats.deflations == 1 && stats.slow_path_entries > 0);
}

static fastlock_thread waiter;

static void* wait_twice(void* unused) {
  CHECK(fastlock_current_thread(&waiter) == FASTLOCK_OK && fastlock_lock(&first) == FASTLOCK_OK);
  CHECK(fastlock_wait_for(&first, INT64_MAX) == FASTLOCK_OK);
  CHECK(fastlock_notify_all(&first) == FASTLOCK_OK);
  CHECK(fastlock_wait(&first) == FASTLOCK_INTERRUPTED && !fastlock_interrupted());
  CHECK(fastlock_unlock(&first) == FASTLOCK_OK);
  return unused;
}

static void waits_and_interrupts(void) {
  configure_hooks();
  const pthread_t thread = start_until_blocked(wait_twice);
  CHECK(fastlock_lock(&first) == FASTLOCK_OK && fastlock_notify_one(&first) == FASTLOCK_OK);
  CHECK(fastlock_wait(&first) == FASTLOCK_OK);
  const int64_t deadline = now_on(CLOCK_MONOTONIC) + 1000000;
  CHECK(fastlock_wait_until(&first, FASTLOCK_CLOCK_MONOTONIC, deadline) == FASTLOCK_TIMED_OUT);
  CHECK(now_on(CLOCK_MONOTONIC) >= deadline && fastlock_wait_for(&first, 0) == FASTLOCK_TIMED_OUT);
  fastlock_interrupt(waiter);
  CHECK(fastlock_unlock(&first) == FASTLOCK_OK);
  finish(thread);
  CHECK(wakes == blocks);

  fastlock_thread self;
  CHECK(fastlock_current_thread(&self) == FASTLOCK_OK && fastlock_thread_id(self) != fastlock_thread_id(waiter));
  fastlock_interrupt((fastlock_thread){{0}});
  CHECK(!fastlock_interrupted());
  fastlock_interrupt(self);
  CHECK(fastlock_interrupted());
}

static void* has_no_error(void* unused) {
  CHECK(strcmp(fastlock_last_error(), "") == 0);
  return unused;
}

static void errors(void) {
  const char* const not_owner = "FASTLOCK_ILLEGAL_MONITOR_STATE";
  const char* const invalid = "FASTLOCK_INVALID_ARGUMENT";
  fastlock_guard guard;
  CHECK(error_is(fastlock_configure(&(fastlock_options){.verify_heavy = true}), invalid, "verify_heavy needs"));
  CHECK(error_is(fastlock_unlock(&first), not_owner, "unlock by a thread that does not hold"));
  CHECK(error_is(fastlock_wait(&first), not_owner, "wait by"));
  CHECK(error_is(fastlock_notify_one(&first), not_owner, "notify by"));
  CHECK(error_is(fastlock_configure(&(fastlock_options){0}), "FASTLOCK_INVALID_STATE", "only once"));
  CHECK(error_is(fastlock_init(&first, FASTLOCK_MAX_PAYLOAD + 1), invalid, "0 to 33554431"));
  CHECK(error_is(fastlock_set_payload(&first, UINT32_MAX), invalid, "4294967295 does not fit"));
  CHECK(error_is(fastlock_lock(NULL), invalid, "header is null"));
  CHECK(error_is(fastlock_identity_hash(&first, NULL), invalid, "hash is null"));
  /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange) */
  CHECK(error_is(fastlock_try_lock_until(&first, (fastlock_clock)7, 0), invalid, "FASTLOCK_CLOCK_MONOTONIC or"));
  CHECK(fastlock_guard_enter(&guard, &first) == FASTLOCK_OK && fastlock_guard_exit(&guard) == FASTLOCK_OK);
  CHECK(error_is(fastlock_guard_exit(&guard), not_owner, "not entered"));
  CHECK(first.word == 0);
  finish(start(has_no_error));
}

static fastlock_header* forward(fastlock_header* header, void* to) { return header == &first ? to : header; }

static void moves(void) {
  CHECK(fastlock_lock(&first) == FASTLOCK_OK);
  second = first;
  const fastlock_status status = fastlock_visit_roots(forward, &second);
  const bool refused = mode() == FASTLOCK_MODE_LEGACY;
  CHECK(refused ? error_is(status, "FASTLOCK_INVALID_STATE", "legacy mode") : status == FASTLOCK_OK);
  CHECK(fastlock_unlock(refused ? &first : &second) == FASTLOCK_OK);
}

static atomic_int holders;

static void lock_both(fastlock_header* outer, fastlock_header* inner) {
  CHECK(fastlock_lock(outer) == FASTLOCK_OK);
  for (++holders; holders < 2;) sched_yield();
  CHECK(fastlock_lock(inner) != FASTLOCK_OK);
}

static void* lock_forwards(void* unused) {
  lock_both(&first, &second);
  return unused;
}

static void* lock_backwards(void* unused) {
  lock_both(&second, &first);
  return unused;
}

static void check_cycle(const fastlock_deadlock_link* links, size_t count, void* cycles) {
  CHECK(count == 2 && links[0].owner == links[1].thread && links[1].owner == links[0].thread);
  CHECK(links[0].object == (links[1].object == &first ? &second : &first));
  ++*(int*)cycles;
}

static void deadlocks(void) {
  int cycles = 0;
  char* text = NULL;
  configure_hooks();
  CHECK(pthread_detach(start(lock_forwards)) == 0 && pthread_detach(start(lock_backwards)) == 0);
  while (blocks < 2) sched_yield();
  CHECK(fastlock_find_deadlocks(check_cycle, &cycles) == FASTLOCK_OK && cycles == 1);
  CHECK(fastlock_thread_dump(&text) == FASTLOCK_OK && strstr(text, "\ndeadlock:\n") != NULL);
  free(text);
}

/* One thread carries both fibers. The sleeper's park runs the other, which notifies it. */
static fastlock_fiber* sleeper;
static fastlock_fiber* notifier;

static void run_notifier(void* unparks) {
  CHECK(fastlock_fiber_unmount(sleeper) == FASTLOCK_OK && fastlock_fiber_mount(notifier) == FASTLOCK_OK);
  CHECK(fastlock_try_lock(&second) == FASTLOCK_BUSY && fastlock_lock(&first) == FASTLOCK_OK);
  CHECK(fastlock_notify_one(&first) == FASTLOCK_OK && fastlock_unlock(&first) == FASTLOCK_OK && *(int*)unparks == 1);
  CHECK(fastlock_fiber_unmount(notifier) == FASTLOCK_OK && fastlock_fiber_mount(sleeper) == FASTLOCK_OK);
}

static void check_deadline_and_run_notifier(void* unparks, int64_t deadline) {
  CHECK(deadline == INT64_MAX - 1);
  run_notifier(unparks);
}

static void count_unpark(void* unparks) { ++*(int*)unparks; }

static void fibers(void) {
  const fastlock_fiber_parker parker = {run_notifier, check_deadline_and_run_notifier, count_unpark};
  const fastlock_fiber_parker partial = {run_notifier, NULL, count_unpark};
  int unparks = 0;
  fastlock_thread handle;
  CHECK(fastlock_fiber_create(&sleeper, &partial, NULL) == FASTLOCK_INVALID_ARGUMENT && sleeper == NULL);
  CHECK(strcmp(fastlock_last_error(), "fastlock: parker->park_until is null") == 0);
  if (mode() == FASTLOCK_MODE_LEGACY) {
    CHECK(fastlock_fiber_create(&sleeper, &parker, NULL) == FASTLOCK_INVALID_STATE);
    return;
  }
  CHECK(fastlock_fiber_create(&sleeper, &parker, &unparks) == FASTLOCK_OK);
  CHECK(fastlock_fiber_create(&notifier, &parker, NULL) == FASTLOCK_OK);
  CHECK(fastlock_fiber_unmount(sleeper) == FASTLOCK_INVALID_STATE && fastlock_fiber_mount(sleeper) == FASTLOCK_OK);
  CHECK(fastlock_lock(&first) == FASTLOCK_OK && fastlock_lock(&second) == FASTLOCK_OK);
  CHECK(fastlock_wait(&first) == FASTLOCK_OK);
  unparks = 0;
  CHECK(fastlock_wait_until(&first, FASTLOCK_CLOCK_MONOTONIC, INT64_MAX - 1) == FASTLOCK_OK);
  CHECK(fastlock_fiber_handle(sleeper, &handle) == FASTLOCK_OK);
  fastlock_interrupt(handle);
  CHECK(fastlock_wait(&first) == FASTLOCK_INTERRUPTED);
  CHECK(fastlock_unlock(&first) == FASTLOCK_OK && fastlock_unlock(&second) == FASTLOCK_OK);
  CHECK(fastlock_fiber_unmount(sleeper) == FASTLOCK_OK);
  fastlock_fiber_destroy(sleeper);
  fastlock_fiber_destroy(notifier);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {{"ContentionInC.LocksGuardsAndTimeOuts", locks_and_guards},
               {"WaitInC.WaitsNotificationsAndInterrupts", waits_and_interrupts},
               {"MisuseInC.EachErrorHasAStatusAndAMessage", errors},
               {"ModesInC.AHeldObjectMovesUnlessTheModeIsLegacy", moves},
               {"ModesInC.FibersShareAThreadUnlessTheModeIsLegacy", fibers},
               {"ModesInC.ADeadlockIsFoundAndDumped", deadlocks}};
  CHECK(argc == 2);
  const bool list = strcmp(argv[1], "--list") == 0;
  for (size_t index = 0; index < sizeof cases / sizeof *cases; ++index) {
    if (list) printf("%s %s\n", cases[index].name, cases[index].name);
    if (strcmp(argv[1], cases[index].name) != 0) continue;
    cases[index].run();
    ANNOUNCE_PASS(cases[index].name);
    return 0;
  }
  CHECK(list);
  return 0;
}
