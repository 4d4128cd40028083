// Probes of futexes, clocks, the scheduler, memory and child processes.
#include <linux/membarrier.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "probe.h"

static atomic_int word;
static atomic_int other_word;

static long futex(atomic_int* first, int operation, int value, long second_value, atomic_int* second, unsigned last) {
  return syscall(SYS_futex, first, operation, value, second_value, second, last);
}

static void futex_arguments(void) {
  const struct timespec soon = {0, 1000};
  FAILS(futex(&word, FUTEX_WAIT_PRIVATE | FUTEX_CLOCK_REALTIME, 0, (long)&soon, NULL, 0), ENOSYS);
  FAILS(futex(&word, FUTEX_WAKE_PRIVATE | FUTEX_CLOCK_REALTIME, 1, 0, NULL, 0), ENOSYS);
  FAILS(futex(&word, FUTEX_CMP_REQUEUE_PRIVATE, 1, -1, &other_word, 0), EINVAL);
  FAILS(futex(&word, FUTEX_CMP_REQUEUE_PRIVATE, 1, 1, &other_word, 7), EAGAIN);
  FAILS(futex(&word, FUTEX_WAIT_BITSET_PRIVATE, 0, 0, NULL, 0), EINVAL);
  FAILS(futex(&word, FUTEX_WAIT_PRIVATE, 1, 0, NULL, 0), EAGAIN);
  FAILS(futex(&word, FUTEX_UNLOCK_PI_PRIVATE, 0, 0, NULL, 0), EPERM);
  other_word = 5;
  CHECK(futex(&word, FUTEX_WAKE_OP_PRIVATE, 1, 1, &other_word,
              FUTEX_OP(FUTEX_OP_ADD, -2 & 0xfff, FUTEX_OP_CMP_GT, 1)) == 0);
  CHECK(other_word == 3);
}

static void wait_privately(void) {
  while (!word) futex(&word, FUTEX_WAIT_PRIVATE, 0, 0, NULL, 0);
}

// A requeue onto the same word counts the waiters.
static void await_a_private_waiter(void) {
  while (futex(&word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 1, &word, 0) != 1) sched_yield();
}

static void release_the_waiter(struct Actor* waiter) {
  word = 1;
  futex(&word, FUTEX_WAKE_PRIVATE, 1, 0, NULL, 0);
  join(waiter);
}

static void private_and_shared(void) {
  struct Actor waiter;
  start(&waiter, wait_privately);
  await_a_private_waiter();
  CHECK(futex(&word, FUTEX_WAKE, 1, 0, NULL, 0) == 0);
  release_the_waiter(&waiter);
}

static pthread_mutex_t mutex;
static int guarded;

static void set_up_mutex(int robust, int protocol) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, robust);
  pthread_mutexattr_setprotocol(&attributes, protocol);
  CHECK(pthread_mutex_init(&mutex, &attributes) == 0);
}

static void increment(void) {
  CHECK(pthread_mutex_lock(&mutex) == 0);
  ++guarded;
  sched_yield();
  CHECK(pthread_mutex_unlock(&mutex) == 0);
}

static void priority_inheritance(void) {
  set_up_mutex(PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_INHERIT);
  together(increment, increment);
  CHECK(guarded == 2);
}

static void die_holding(void) {
  CHECK(pthread_mutex_lock(&mutex) == 0);
  word = 1;
}

static void robust_mutexes(void) {
  for (int protocol = PTHREAD_PRIO_NONE; protocol <= PTHREAD_PRIO_INHERIT; ++protocol) {
    set_up_mutex(PTHREAD_MUTEX_ROBUST, protocol);
    word = 0;
    struct Actor owner;
    start(&owner, die_holding);
    while (!word) sched_yield();
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD);
    CHECK(pthread_mutex_consistent(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0);
    join(&owner);
  }
}

static void clocks(void) {
  struct timespec time;
  FAILS(clock_gettime(999, &time), EINVAL);
  FAILS(nanosleep(&(struct timespec){0, 1000000000}, NULL), EINVAL);
  clockid_t own = 0;
  CHECK(pthread_getcpuclockid(pthread_self(), &own) == 0);
  const clockid_t computing[] = {CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID, own};
  for (int i = 0; i < 3; ++i) {
    const long before = now_on(computing[i]);
    const long started = now_on(CLOCK_MONOTONIC);
    usleep(100000);
    CHECK(now_on(CLOCK_MONOTONIC) - started >= 100L * millisecond);
    CHECK(now_on(computing[i]) > before && now_on(computing[i]) - before < 80L * millisecond);
  }
  struct rusage usage;
  CHECK(getrusage(RUSAGE_THREAD, &usage) == 0 && usage.ru_utime.tv_sec == 0);
  FAILS(getrusage(5, &usage), EINVAL);
}

static void note_own_id(void) { word = gettid(); }

static void threads_and_scheduler(void) {
  struct Actor other;
  start(&other, wait_privately);
  char name[16];
  CHECK(pthread_setname_np(other.thread, "worker") == 0);
  CHECK(pthread_getname_np(other.thread, name, sizeof name) == 0 && strcmp(name, "worker") == 0);
  int policy = -1;
  struct sched_param parameters;
  CHECK(pthread_getschedparam(other.thread, &policy, &parameters) == 0 && parameters.sched_priority == 0);
  release_the_waiter(&other);
  together(note_own_id, nothing);
  while (syscall(SYS_tgkill, getpid(), word, 0) == 0) sched_yield();
  CHECK(errno == ESRCH);

  cpu_set_t cpus;
  CHECK(sched_getaffinity(0, sizeof cpus, &cpus) == 0);
  int last = CPU_SETSIZE - 1;
  while (!CPU_ISSET(last, &cpus)) --last;
  CPU_ZERO(&cpus);
  FAILS(sched_setaffinity(0, sizeof cpus, &cpus), EINVAL);
  CPU_SET(last, &cpus);
  CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0 && sched_getcpu() == last);
  CHECK(sched_get_priority_max(SCHED_FIFO) == 99 && sysconf(_SC_NPROCESSORS_CONF) >= sysconf(_SC_NPROCESSORS_ONLN));
  FAILS(syscall(SYS_membarrier, MEMBARRIER_CMD_QUERY, 1, 0), EINVAL);
}

static void limits(void) {
  struct rlimit limit;
  CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
  limit.rlim_cur = 50;
  CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0 && sysconf(_SC_OPEN_MAX) == 50);
  FAILS(dup2(0, 50), EBADF);
  while (dup(0) >= 0) continue;
  CHECK(errno == EMFILE);
}

static void advice(void) {
  volatile char* shared = map_pages(1, MAP_SHARED);
  volatile char* own = map_pages(1, MAP_PRIVATE);
  *shared = *own = 1;
  CHECK(madvise((void*)shared, page, MADV_DONTNEED) == 0 && *shared == 1);
  CHECK(madvise((void*)shared, page, MADV_REMOVE) == 0 && *shared == 0);
  FAILS(madvise((void*)own, page, MADV_REMOVE), EINVAL);
  CHECK(madvise((void*)own, page, MADV_DONTNEED) == 0 && *own == 0);
}

static void placement(void) {
  together(nothing, nothing);
  char* first = map_pages(2, MAP_PRIVATE);
  first[page] = 7;
  FAILS(mmap(first, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0), EEXIST);
  CHECK(mmap(first, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != first);
  CHECK(mprotect(first, 2L * page, PROT_READ) == 0);
  char* moved = mremap(first, 2L * page, 1 << 24, MREMAP_MAYMOVE);
  CHECK(moved != MAP_FAILED && moved[page] == 7 && moved[1 << 20] == 0);
  CHECK(munmap(moved, 1 << 24) == 0);
  CHECK(mmap(moved + page, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == moved + page && moved[page] == 0);
  FAILS(mmap(NULL, 1UL << 60, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), ENOMEM);
  FAILS(mmap(NULL, page, PROT_READ, MAP_ANONYMOUS, -1, 0), EINVAL);
#ifdef MAP_32BIT
  CHECK((uintptr_t)map_pages(1, MAP_PRIVATE | MAP_32BIT) < 1UL << 31);
#endif
}

static pid_t parent;
static int ends[2];

static void change_own_copy(void) {
  CHECK(getppid() == parent && getpid() != parent && gettid() == getpid() && guarded == 1);
  guarded = 2;
  _exit(42);
}

static void crash(void) {
  prctl(PR_SET_DUMPABLE, 0);
  *(volatile char*)mmap(NULL, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

static void fork_again(void) { CHECK(WTERMSIG(status_of_child(crash)) == SIGSEGV); }

static void children(void) {
  parent = getpid();
  guarded = 1;
  CHECK(status_of_child(change_own_copy) == 42 << 8 && guarded == 1);
  CHECK(status_of_child(fork_again) == 0);
  FAILS(wait(NULL), ECHILD);

  CHECK(pipe(ends) == 0);
  const pid_t child = fork();
  while (child == 0) {
    CHECK(write(ends[1], "x", 1) == 1);
    pause();
  }
  char byte = 0;
  CHECK(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 1 && waitpid(child, NULL, WNOHANG) == 0);
  CHECK(kill(child, SIGTERM) == 0 && read(ends[0], &byte, 1) == 0);
  siginfo_t info;
  CHECK(waitid(P_PID, (id_t)child, &info, WEXITED) == 0 && info.si_code == CLD_KILLED && info.si_status == SIGTERM);
}

static void kill_own_group(void) { CHECK(setpgid(0, 0) == 0 && getpgrp() == getpid() && kill(0, SIGTERM) == 0); }

static void process_groups(void) {
  CHECK(WTERMSIG(status_of_child(kill_own_group)) == SIGTERM);
  const pid_t child = fork();
  if (child == 0) {
    for (;;) pause();
  }
  FAILS(kill(-child, 0), ESRCH);
  CHECK(setpgid(child, child) == 0 && getpgid(child) == child);
  FAILS(waitpid(0, NULL, WNOHANG), ECHILD);
  CHECK(kill(-child, SIGKILL) == 0 && waitpid(-child, NULL, 0) == child && setuid(getuid()) == 0);
}

MAIN(CASE(futex_arguments), CASE(private_and_shared), CASE(priority_inheritance), CASE(robust_mutexes), CASE(clocks),
     CASE(threads_and_scheduler), CASE(limits), CASE(advice), CASE(placement), CASE(children), CASE(process_groups))
