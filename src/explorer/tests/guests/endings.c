// Programs that hang, crash, run away or do what the explorer does not model; and some that only come close.
#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

static atomic_int flag;
static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right = PTHREAD_MUTEX_INITIALIZER;

static void nothing(void) {}
static void set_flag(void) { flag = 1; }

static void lock_both(pthread_mutex_t* first, pthread_mutex_t* second) {
  pthread_mutex_lock(first);
  pthread_mutex_lock(second);
  pthread_mutex_unlock(second);
  pthread_mutex_unlock(first);
}

static void left_then_right(void) { lock_both(&left, &right); }
static void right_then_left(void) { lock_both(&right, &left); }
static void deadlock(void) { together(left_then_right, right_then_left); }

static long wait_on_flag(const struct timespec* limit) {
  return syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 0, limit);
}
static void wake_flag(void) { syscall(SYS_futex, &flag, FUTEX_WAKE_PRIVATE, 1); }

static void wait_for_flag(void) {
  while (!flag) wait_on_flag(NULL);
}

static void wake_then_set(void) {
  wake_flag();
  set_flag();
}

static void lost_wake_up(void) { together(wait_for_flag, wake_then_set); }

static void set_then_wake(void) {
  set_flag();
  wake_flag();
}

static void wait_just_once(void) {
  wait_on_flag(NULL);
  CHECK(flag);
}

static void trusts_a_wake_up(void) { together(wait_just_once, set_then_wake); }

static void wait_briefly(void) { CHECK(wait_on_flag(&(struct timespec){0, 1000000}) == 0 || errno != ETIMEDOUT); }
static void wait_generously(void) { CHECK(wait_on_flag(&(struct timespec){1, 0}) == 0 || errno != ETIMEDOUT); }
static void short_time_out(void) { together(wait_briefly, set_then_wake); }
static void generous_time_out(void) { together(wait_generously, set_then_wake); }

static void spin_for_flag(void) {
  while (!flag) continue;
}

static void endless_spin(void) { together(spin_for_flag, spin_for_flag); }

static void poll_under_mutex(void) {
  for (int done = 0; !done;) {
    pthread_mutex_lock(&left);
    done = flag;
    pthread_mutex_unlock(&left);
  }
}

static void endless_polling(void) { together(poll_under_mutex, left_then_right); }

// The other thread gets the lock only if this loop, whatever its length, is sometimes stopped outside it.
static atomic_int spin_lock;

static void poll_under_spin_lock(void) {
  for (int done = 0; !done; spin_lock = 0) {
    while (atomic_exchange(&spin_lock, 1)) continue;
    done = flag;
  }
}

static void set_under_spin_lock(void) {
  while (atomic_exchange(&spin_lock, 1)) continue;
  flag = 1;
  spin_lock = 0;
}

static void greedy_polling(void) { together(poll_under_spin_lock, set_under_spin_lock); }

static void count_in_memory(void) {
  for (volatile int i = 0; i < 5000 && !flag; i = i + 1) continue;
}

static void count_in_floating_point(void) {
  for (double i = 0; i < 5000 && !flag; i += 1) continue;  // NOLINT(clang-analyzer-security.FloatLoopCounter)
}

static void bounded_spin(void) {
  struct Actor other;
  start(&other, count_in_memory);
  flag = 0;
  count_in_floating_point();
  join(&other);
}

static void sleep_an_hour_then_set(void) {
  const time_t before = time(NULL);
  nanosleep(&(struct timespec){3600, 0}, NULL);
  CHECK(time(NULL) - before >= 3600);
  set_flag();
}

static void spin_for_sleeper(void) { together(spin_for_flag, sleep_an_hour_then_set); }

static struct Object {
  atomic_int lock;
  atomic_int waiters;
  int users;
}* object;

static void leave_and_touch(void) {
  while (atomic_exchange(&object->lock, 1)) continue;
  const int last = --object->users == 0;
  object->lock = 0;
  if (object->waiters) wake_flag();  // The other user may have destroyed the object by now.
  if (last) munmap(object, sizeof *object);
}

static void* map(size_t size) { return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); }

static void touch_after_unlock(void) {
  object = map(sizeof *object);
  object->users = 2;
  together(leave_and_touch, leave_and_touch);
}

static volatile uintptr_t bad_address;

// NOLINTBEGIN(performance-no-int-to-ptr)
static void store_there(void) { *(volatile int*)bad_address = 1; }
static void jump_there(void) { ((void (*)(void))bad_address)(); }
// NOLINTEND(performance-no-int-to-ptr)

static void null_store(void) { together(store_there, nothing); }
static void null_jump(void) { together(jump_there, nothing); }

static void wild_store(void) {
  bad_address = 0x7777deadbee0;
  together(store_there, nothing);
}

static void wild_jump(void) {
  bad_address = 0x7777deadbee0;
  together(jump_there, nothing);
}

static void store_to_constant(void) {
  bad_address = (uintptr_t)"constant";
  together(store_there, nothing);
}

static void trap(void) { __builtin_trap(); }
static void exit_status(void) { _exit(7); }

static void kill_group(void) { kill(0, SIGKILL); }

static void unblock_signals(void) {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, NULL);
}

static void kill_while_blocked(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  kill(getpid(), SIGTERM);
  together(unblock_signals, nothing);
}

static void misaligned_acquire(void) {
#if defined(__aarch64__)
  static _Alignas(64) char line[128];
  __asm__ volatile("ldar x0, [%0]" ::"r"(line + 60) : "x0", "memory");
#endif
}

static void tagged_store(void) {
  bad_address = (uintptr_t)&flag | (uintptr_t)1 << 56;
  together(store_there, nothing);
}

static void privileged_instruction(void) {
#if defined(__x86_64__)
  __asm__ volatile("cli");
#endif
}

static void runaway_protection(void) {
  const size_t size = (size_t)8 << 30;
  void* region = map(size);
  together(nothing, nothing);
  for (int access = 0;; access ^= PROT_READ) mprotect(region, size, access);
}

static void unknown_call(void) { syscall(SYS_acct, NULL); }
static void new_program(void) { execl("/bin/true", "true", NULL); }

static void thread_in_child(void) {
  if (fork() == 0) together(nothing, nothing);
  pause();
}

static void memory_shared_with_child(void) {
  volatile int* shared = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (fork() == 0) *shared = 1;
  pause();
}

static void unknown_instruction(void) {
#if defined(__x86_64__)
  __asm__ volatile("vpxor %xmm0, %xmm0, %xmm0");
#elif defined(__aarch64__)
  __asm__ volatile("mrs x0, midr_el1" ::: "x0");
#else
  __asm__ volatile("wfi");
#endif
}

static void lse_instruction(void) {
#if defined(__aarch64__)
  __asm__ volatile(".arch_extension lse\n stadd wzr, [%0]" ::"r"(&flag) : "memory");
#endif
}

// Some schedules fail, and a rare one reaches the instruction.
static void look_often(void (*rare)(void)) {
  struct Actor setter;
  start(&setter, set_flag);
  int unset = 0;
  for (int look = 0; look < 6; ++look) unset += flag == 0;
  if (unset == 5) rare();
  join(&setter);
  CHECK(unset != 6);
}

static void fails_before_lse(void) { look_often(lse_instruction); }
static void fails_before_unknown_call(void) { look_often(unknown_call); }

static void expect_outcome(const char* text) { CHECK(prctl(0x464c4f43, 1UL, text, 0UL, 0UL) == 0); }
static void report_outcome(const char* text) { CHECK(prctl(0x464c4f43, 2UL, text, 0UL, 0UL) == 0); }

static void reaches_its_window(void) {
  expect_outcome("halfway");
  struct Actor setter;
  start(&setter, set_flag);
  const int first = flag;
  report_outcome(first == flag ? "outside" : "halfway");
  join(&setter);
}

static void misses_its_window(void) {
  expect_outcome("\033[31mnever");
  reaches_its_window();
}

static void count_for_ever(void) {
  for (volatile uint64_t i = 0;; i = i + 1) continue;
}

static void runaway_steps(void) { together(count_for_ever, nothing); }

static void runaway_memory(void) {
  for (;;) *(volatile char*)map(1) = 1;
}

static void runaway_threads(void) {
  for (;;) together(nothing, nothing);
}

static void runaway_output(void) {
  static const char text[4096] = "again";
  for (;;) CHECK(write(1, text, sizeof text) > 0);
}

MAIN(CASE(deadlock), CASE(lost_wake_up), CASE(trusts_a_wake_up), CASE(short_time_out), CASE(generous_time_out),
     CASE(endless_spin), CASE(spin_for_flag), CASE(endless_polling), CASE(greedy_polling), CASE(bounded_spin),
     CASE(spin_for_sleeper), CASE(touch_after_unlock), CASE(null_store), CASE(null_jump), CASE(wild_store),
     CASE(wild_jump), CASE(store_to_constant), CASE(trap), CASE(exit_status), CASE(unknown_call), CASE(new_program),
     CASE(thread_in_child), CASE(memory_shared_with_child), CASE(unknown_instruction), CASE(lse_instruction),
     CASE(runaway_steps), CASE(runaway_memory), CASE(runaway_threads), CASE(runaway_output), CASE(runaway_protection),
     CASE(kill_group), CASE(kill_while_blocked), CASE(misaligned_acquire), CASE(tagged_store),
     CASE(privileged_instruction), CASE(fails_before_lse), CASE(fails_before_unknown_call), CASE(reaches_its_window),
     CASE(misses_its_window))
