// Races that involve the kernel, signals, marks, pairs of words and changing code; and their mended twins.
#include <fastlock/explore.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "probe.h"

static atomic_int first;
static atomic_int second;
static int data;
static int ends[2];

static void send_by_timer(void) {
  data = 1;
  ualarm(100, 0);
}

static void await_timer(void) {
  const sigset_t alarms = only(SIGALRM);
  CHECK(sigwaitinfo(&alarms, NULL) == SIGALRM && data == 1);
}

static void send_by_unlink(void) {
  data = 2;
  CHECK(unlink("busy") == 0);
}

static void await_unlink(void) {
  while (access("busy", F_OK) == 0) continue;
  CHECK(data == 2);
}

static void messages_through_timer_and_name(void) {
  mask(SIG_BLOCK, SIGALRM);
  CHECK(creat("busy", 0600) >= 0);
  together(send_by_timer, await_timer);
  together(send_by_unlink, await_unlink);
}

static void send_by_pipe(void) {
  data = 1;
  CHECK(write(ends[1], "x", 1) == 1);
}

static void poll_for_message(void) {
  while (poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 0) == 0) sched_yield();
  CHECK(data == 1);
}

static void read_message(void) {
  char byte = 0;
  while (read(ends[0], &byte, 1) != 1) continue;
  CHECK(data == 1);
}

static void message_through_pipe(void) {
  CHECK(pipe2(ends, O_NONBLOCK) == 0);
  together(send_by_pipe, read_message);
  data = 0;
  together(send_by_pipe, poll_for_message);
}

// Each thread has its own eventfd, whose lock is no full fence on a weak architecture. The C library's write()
// would add an acquire, which waits for that lock's release.
static int saw[2];

static void store_write_load(atomic_int* own, atomic_int* other, int side) {
  *(volatile int*)own = 1;  // GCC 12 would make an atomic store a swap on RISC-V.
  CHECK(syscall(SYS_write, ends[side], &(uint64_t){1}, 8) == 8);
  saw[side] = LOAD(other, relaxed);
}

static void left_side(void) { store_write_load(&first, &second, 0); }
static void right_side(void) { store_write_load(&second, &first, 1); }

static void eventfd_as_fence(void) {
  ends[0] = eventfd(0, 0);
  ends[1] = eventfd(0, 0);
  together(left_side, right_side);
  CHECK(saw[0] || saw[1]);
}

// Nothing that the handler uses is shared, so only the moment of delivery can put it between the two stores.
static _Thread_local volatile int halves[2];

static void check_halves(int signal, siginfo_t* info, void* context) {
  (void)signal, (void)info, (void)context;
  CHECK(halves[0] == halves[1]);
}

static void change_halves(void) {
  for (int round = 1; round <= 20; ++round) halves[1] = halves[0] = round;
}

static void signal_between_stores(void) {
  handle(SIGUSR1, check_halves, 0);
  struct Actor worker;
  start(&worker, change_halves);
  pthread_kill(worker.thread, SIGUSR1);
  join(&worker);
}

static _Thread_local volatile int count;

static void count_signal(int signal, siginfo_t* info, void* context) {
  (void)signal, (void)info, (void)context;
  ++count;
  second = 1;
}

static void compute(void) {
  for (volatile int round = 0; round < 300; ++round) continue;
}

// The window is one instruction, far from any that another thread can see.
static void count_once(void) {
  compute();
  ++count;
  compute();
  while (!second) sched_yield();
  CHECK(count == 2);
}

static void signal_in_increment(void) {
  handle(SIGUSR1, count_signal, 0);
  struct Actor worker;
  start(&worker, count_once);
  pthread_kill(worker.thread, SIGUSR1);
  join(&worker);
}

static void timer_in_increment(void) {
  handle(SIGALRM, count_signal, 0);
  ualarm(100, 0);
  count_once();
}

static void set_first(int signal, siginfo_t* info, void* context) {
  (void)signal, (void)info, (void)context;
  first = 1;
}

static void look_then_pause(void) {
  if (!first) pause();
}

static void signal_before_pause(void) {
  handle(SIGUSR1, set_first, 0);
  struct Actor worker;
  start(&worker, look_then_pause);
  pthread_kill(worker.thread, SIGUSR1);
  join(&worker);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

static void lock_and_unlock(void) {
  lock();
  unlock();
}

static void fork_and_lock(void) { CHECK(status_of_child(lock_and_unlock) == 0); }
static void fork_with_lock_held(void) { together(lock_and_unlock, fork_and_lock); }

static void fork_with_handlers(void) {
  pthread_atfork(lock, unlock, unlock);
  fork_with_lock_held();
}

static void sleep_and_look(void) {
  for (int done = 0; !done; usleep(1000)) {
    lock();
    done = first;
    unlock();
  }
}

static void endless_sleepers(void) { together(sleep_and_look, sleep_and_look); }

static void sleep_then_set(void) {
  usleep(300000);
  first = 1;
}

static void count_sleeps_then_set(void) {
  for (int round = 0; round < 100; ++round) usleep(1000);
  first = 1;
}

static void sleep_until_next_second(void) {
  for (const time_t start = time(NULL); time(NULL) == start;) usleep(10000);
  first = 1;
}

static void patient_sleepers(void) {
  void (*const setters[])(void) = {sleep_then_set, count_sleeps_then_set, sleep_until_next_second};
  for (int i = 0; i < 3; ++i) {
    first = 0;
    together(sleep_and_look, setters[i]);
  }
}

// Each round's second store would undo the first, in a hash that did not see the thread's own buffer.
static __attribute__((noinline)) int count_with_double_store(void) {
  const int round = *(volatile int*)&data + 1;
  *(volatile int*)&data = round;
  *(volatile int*)&data = round;
  return round < 200;
}

static void count_with_double_stores(void) {
  while (count_with_double_store()) usleep(1000);
}

static void look_at_count(void) { CHECK(*(volatile int*)&data >= 0); }
static void double_stores(void) { together(count_with_double_stores, look_at_count); }

static void poll_clock(void) {
  while (!first) now_on(CLOCK_MONOTONIC);
}

static void work_in_time(void) {
  const long started = now_on(CLOCK_MONOTONIC);
  for (int round = 0; round < 200; ++round) compute();
  CHECK(now_on(CLOCK_MONOTONIC) - started < 100L * millisecond);
  first = 1;
}

static void work_beside_clock_poller(void) { together(poll_clock, work_in_time); }

static void wait_for_ever(void) {
  for (;;) pause();
}

static void ignored_timer(void) {
  signal(SIGALRM, SIG_IGN);
  struct Actor waiter;
  start(&waiter, wait_for_ever);
  mask(SIG_BLOCK, SIGALRM);
  ualarm(1000, 1000);
  join(&waiter);
}

static void set_twice(void) {
  first = 1;
  first = 2;
}

static void count_if_half_set(void) {
  if (first != 1) return;
  for (;;) ++count;
}

static void rare_runaway(void) { together(set_twice, count_if_half_set); }

static void increment(void) { STORE(&first, LOAD(&first, relaxed) + 1, relaxed); }

static __attribute__((noinline)) void race_to_increment(void) {
  first = 0;
  together(increment, increment);
  CHECK(first == 2);
}

static __attribute__((noinline)) void after_the_race(void) { together(nothing, nothing); }

static void race_before_mark(void) {
  race_to_increment();
  fastlock_explore_begin();
  after_the_race();
  fastlock_explore_end();
  abort();
}

static void await_second_then_increment(void) {
  while (!second) sched_yield();
  increment();
}

static void race_after_mark(void) {
  struct Actor waiting;
  start(&waiting, await_second_then_increment);
  sched_yield();
  fastlock_explore_begin();
  second = 1;
  increment();
  join(&waiting);
  CHECK(first == 2);
}

static void marks_do_nothing(void) {
  errno = 5;
  fastlock_explore_expect("outcome");
  fastlock_explore_begin();
  fastlock_explore_reached("outcome");
  fastlock_explore_end();
  CHECK(errno == 5);
}

static void race_between_functions(void) {
  race_to_increment();
  after_the_race();
}

// Copies the file that $FILE names to standard output, and then tries to change it.
static void use_file(void) {
  char text[100];
  const char* name = getenv("FILE");
  const long size = read(open(name ? name : "", O_RDONLY), text, sizeof text);
  printf("read %.*s; socket %d\n", (int)(size < 0 ? 0 : size), text, socket(AF_INET, SOCK_STREAM, 0));
  fflush(stdout);
  write(open(name ? name : "", O_WRONLY | O_TRUNC), "changed", 7);
  write(open("made", O_WRONLY | O_CREAT, 0600), "new", 3);
  race_to_increment();
}

static void touch_much_memory(void) {
  together(nothing, nothing);
  volatile long* memory = (long*)map_pages(16384, MAP_PRIVATE);
  for (long word = 0; word < 16384L * page / 8; word += 16) memory[word] = word;
}

// Returns 1 or 2, and is one word long.
#if defined(__x86_64__)
static const uint64_t versions[] = {0xc300000001b8, 0xc300000002b8};
#elif defined(__aarch64__)
static const uint64_t versions[] = {0xd65f03c052800020, 0xd65f03c052800040};
#else
static const uint64_t versions[] = {0x0000806700100513, 0x0000806700200513};
#endif
static _Atomic uint64_t* code;

static int run_code(void) { return ((int (*)(void))(uintptr_t)code)(); }  // NOLINT(performance-no-int-to-ptr)

static void patch_code(void) {
  STORE(code, versions[1], relaxed);
  __builtin___clear_cache((char*)code, (char*)(code + 1));
  syscall(SYS_sched_yield);
  STORE(&second, 1, relaxed);
}

// The load may well be stale. That must not bring the old code back.
static void read_and_run_code(void) {
  const int was_patched = LOAD(&second, relaxed);
  (void)LOAD(code, relaxed);
  CHECK(run_code() >= 1 + was_patched);
}

static void patched_code(void) {
  code = mmap(NULL, page, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *code = versions[0];
  together(nothing, nothing);
  CHECK(run_code() == 1);  // The schedule before this one left the other version.
  together(patch_code, read_and_run_code);
  CHECK(run_code() == 2);
}

#if defined(__aarch64__)
static _Alignas(16) uint64_t pair[2];
static _Alignas(8) uint32_t small_pair[2];

static void add_exclusively(void) {
  __asm__ volatile(
      "1: ldaxp x0, x1, %0; add x0, x0, #1; add x1, x1, #2; stlxp w2, x0, x1, %0; cbnz w2, 1b\n"
      "2: ldxp w0, w1, %1; add w0, w0, #1; add w1, w1, #2; stxp w2, w0, w1, %1; cbnz w2, 2b"
      : "+Q"(pair), "+Q"(small_pair)
      :
      : "x0", "x1", "x2");
}

static void add_by_swap(void) {
  __asm__ volatile(
      ".arch_extension lse\n"
      "1: ldp x4, x5, %0; mov x0, x4; mov x1, x5; add x2, x0, #1; add x3, x1, #2; casp x0, x1, x2, x3, %0\n"
      "cmp x0, x4; ccmp x1, x5, #0, eq; b.ne 1b\n"
      "2: ldp w4, w5, %1; mov w0, w4; mov w1, w5; add w2, w0, #1; add w3, w1, #2; caspal w0, w1, w2, w3, %1\n"
      "cmp w0, w4; ccmp w1, w5, #0, eq; b.ne 2b"
      : "+Q"(pair), "+Q"(small_pair)
      :
      : "x0", "x1", "x2", "x3", "x4", "x5", "cc");
}

static void add_with(void (*add)(void)) {
  add();
  together(add, add_exclusively);
  CHECK(pair[0] == 3 && pair[1] == 6 && small_pair[0] == 3 && small_pair[1] == 6);
}

static void exclusive_pairs(void) { add_with(add_exclusively); }
static void swapped_pairs(void) { add_with(add_by_swap); }

// Only a store-exclusive that succeeds shows that the two halves were read together.
static void look_at_pair(void) {
  uint64_t low = 0;
  uint64_t high = 0;
  __asm__ volatile("ldxp %0, %1, %2" : "=r"(low), "=r"(high) : "Q"(pair));
  CHECK(high == 2 * low);
}

static void torn_pair(void) { together(add_exclusively, look_at_pair); }

static void* tagged(void* pointer) {
  return (void*)((uintptr_t)pointer | 0x5aULL << 56);
}  // NOLINT(performance-no-int-to-ptr)
static void add_through_tag(void) { ++*(atomic_int*)tagged(&first); }
static void add_without_tag(void) { ++first; }

static void tagged_pointers(void) {
  together(add_through_tag, add_without_tag);
  ((void (*)(void))((uintptr_t)add_through_tag | 1ULL << 60))();  // NOLINT(performance-no-int-to-ptr)
  memset(tagged(pair), 7, (size_t)first * 5);
  CHECK(first == 3 && *(volatile uint64_t*)tagged(&pair[1]) == 0x07070707070707 && pipe(ends) == 0);
  FAILS(write(ends[1], tagged(&data), 1), EFAULT);
  CHECK(prctl(PR_SET_TAGGED_ADDR_CTRL, PR_TAGGED_ADDR_ENABLE, 0, 0, 0) == 0 && write(ends[1], tagged(&data), 1) == 1);
}
#define ARM_CASES CASE(exclusive_pairs), CASE(swapped_pairs), CASE(torn_pair), CASE(tagged_pointers)
#else
#define ARM_CASES
#endif

MAIN(CASE(message_through_pipe), CASE(messages_through_timer_and_name), CASE(signal_in_increment),
     CASE(timer_in_increment), CASE(double_stores), CASE(work_beside_clock_poller), CASE(ignored_timer),
     CASE(rare_runaway), CASE(eventfd_as_fence), CASE(signal_between_stores), CASE(signal_before_pause),
     CASE(fork_with_lock_held), CASE(fork_with_handlers), CASE(endless_sleepers), CASE(patient_sleepers),
     CASE(race_before_mark), CASE(race_after_mark), CASE(marks_do_nothing), CASE(race_between_functions),
     CASE(use_file), CASE(touch_much_memory), CASE(patched_code), ARM_CASES)
