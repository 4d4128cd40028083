// Probes of signals: faults, frames, masks, interrupted calls, timers and cancellation.
#include <fenv.h>
#include <poll.h>
#include <setjmp.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <ucontext.h>

#include "probe.h"

static atomic_int handled;
static siginfo_t last;
static int ends[2];

static void remember(int signal, siginfo_t* info, void* context) {
  (void)context;
  CHECK(info->si_signo == signal);
  last = *info;
  ++handled;
}

static void masks(void) {
  handle(SIGUSR1, remember, 0);
  handle(SIGRTMIN, remember, 0);
  CHECK(raise(SIGUSR1) == 0 && handled == 1 && last.si_code == SI_TKILL && last.si_pid == getpid());
  mask(SIG_BLOCK, SIGUSR1);
  mask(SIG_BLOCK, SIGRTMIN);
  for (int i = 1; i <= 2; ++i)
    CHECK(kill(getpid(), SIGUSR1) == 0 && sigqueue(getpid(), SIGRTMIN, (union sigval){i}) == 0);
  sigset_t pending;
  CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGUSR1) && handled == 1);
  mask(SIG_UNBLOCK, SIGUSR1);
  CHECK(handled == 2);
  mask(SIG_UNBLOCK, SIGRTMIN);
  CHECK(handled == 4 && last.si_value.sival_int == 2 && last.si_code == SI_QUEUE);

  handle(SIGUSR1, remember, (int)SA_RESETHAND);
  mask(SIG_BLOCK, SIGUSR1);
  sigset_t set = only(SIGUSR2);
  CHECK(raise(SIGUSR1) == 0);
  FAILS(sigsuspend(&set), EINTR);  // NOLINT(concurrency-mt-unsafe): on Linux it is safe.
  CHECK(pthread_sigmask(0, NULL, &set) == 0 && sigismember(&set, SIGUSR1) && !sigismember(&set, SIGUSR2));
  CHECK(handled == 5 && signal(SIGUSR1, SIG_DFL) == SIG_DFL);
  FAILS(sigaction(SIGKILL, &(struct sigaction){0}, NULL), EINVAL);
}

static void signal_the_process(void) { CHECK(kill(getpid(), SIGUSR1) == 0); }

static void accept_one(void) {
  const sigset_t set = only(SIGUSR1);
  CHECK(sigwaitinfo(&set, &last) == SIGUSR1 && last.si_code == SI_USER);
  FAILS(sigtimedwait(&set, NULL, &(struct timespec){0, millisecond}), EAGAIN);
}

static void read_one(void) {
  const sigset_t set = only(SIGUSR1);
  struct signalfd_siginfo info;
  CHECK(read(signalfd(-1, &set, 0), &info, sizeof info) == sizeof info && info.ssi_signo == SIGUSR1);
}

static void accepted_signals(void) {
  mask(SIG_BLOCK, SIGUSR1);
  together(accept_one, signal_the_process);
  together(read_one, signal_the_process);
}

static volatile long* guarded;

static void open_the_guard(int signal, siginfo_t* info, void* context) {
  remember(signal, info, context);
  CHECK(mprotect((void*)guarded, page, PROT_READ | PROT_WRITE) == 0);
}

// Each instruction overwrites a register that it needs, or depends on the flags. So it must be undone, and run again.
static void exact_faults(void) {
  together(nothing, nothing);
  handle(SIGSEGV, open_the_guard, 0);
  guarded = (long*)map_pages(1, MAP_PRIVATE);
  guarded[1] = 41;
  CHECK(mprotect((void*)guarded, page, PROT_NONE) == 0);
  long value = (long)guarded;
#if defined(__x86_64__)
  __asm__ volatile("cmp %0, %1; mov 8(%0), %0; adc $0, %0" : "+r"(value) : "r"(0L) : "cc", "memory");
#elif defined(__aarch64__)
  __asm__ volatile("cmp %0, #0; ldr %0, [%0, #8]; cinc %0, %0, ne" : "+r"(value) : : "cc", "memory");
#else
  __asm__ volatile("ld %0, 8(%0); addi %0, %0, 1" : "+r"(value) : : "memory");
#endif
  CHECK(value == 42 && handled == 1 && last.si_addr == guarded + 1 && last.si_code == SEGV_ACCERR);
  CHECK(mprotect((void*)guarded, page, PROT_READ) == 0);
  CHECK(__atomic_fetch_add(&guarded[1], 2, __ATOMIC_SEQ_CST) == 41 && guarded[1] == 43 && handled == 2);
#if defined(__x86_64__)
  CHECK(mprotect((void*)guarded, page, PROT_READ) == 0);
  __asm__ volatile("test %1, %1; cmp %1, %2; adc %1, %0" : "+m"(guarded[1]) : "r"(6L), "r"(0L) : "cc");
  CHECK(guarded[1] == 50 && handled == 3);
#endif
}

static sigjmp_buf escape;

static void leave(int signal, siginfo_t* info, void* context) {
  remember(signal, info, context);
  siglongjmp(escape, 1);
}

static volatile uintptr_t wild = 0x7777deadb000;
static volatile int zero;

// NOLINTBEGIN(performance-no-int-to-ptr, clang-analyzer-core.DivideZero)
static void kinds_of_fault(void) {
  const int signals[] = {SIGSEGV, SIGFPE, SIGILL, SIGTRAP};
  for (int i = 0; i < 4; ++i) handle(signals[i], leave, 0);
  if (!sigsetjmp(escape, 1)) zero = *(volatile int*)wild;
  CHECK(handled == 1 && last.si_addr == (void*)wild && last.si_code == SEGV_MAPERR);
  if (!sigsetjmp(escape, 1)) ((void (*)(void))wild)();
  CHECK(handled == 2 && last.si_addr == (void*)wild);
  if (!sigsetjmp(escape, 1)) ((void (*)(void))(uintptr_t)&escape)();
  CHECK(handled == 3 && last.si_addr == &escape && last.si_code == SEGV_ACCERR);
  if (!sigsetjmp(escape, 1)) __builtin_trap();
  CHECK(handled == 4 && (last.si_signo == SIGILL || last.si_signo == SIGTRAP));
#if defined(__x86_64__)
  while (handled < 7) {
    if (!sigsetjmp(escape, 1)) zero = 7 / zero;
    CHECK(last.si_signo == SIGFPE && last.si_code == FPE_INTDIV);
  }
#endif
}
// NOLINTEND(performance-no-int-to-ptr, clang-analyzer-core.DivideZero)

static void skip_and_answer(int signal, siginfo_t* info, void* context) {
  remember(signal, info, context);
  mcontext_t* registers = &((ucontext_t*)context)->uc_mcontext;
#if defined(__x86_64__)
  CHECK(registers->fpregs->_xmm[9].element[0] == 5);
  registers->gregs[REG_RIP] += 2;
  registers->gregs[REG_RAX] = 42;
#elif defined(__aarch64__)
  registers->pc += 4;
  registers->regs[9] = 42;
#else
  registers->__gregs[REG_PC] += 4;
  registers->__gregs[6] = 42;
#endif
}

static void changed_context(void) {
  handle(SIGILL, skip_and_answer, 0);
  long answer = 0;
#if defined(__x86_64__)
  __asm__ volatile("mov $5, %%eax; movd %%eax, %%xmm9; ud2" : "=a"(answer) : : "xmm9", "memory");
#elif defined(__aarch64__)
  __asm__ volatile("udf #0; mov %0, x9" : "=r"(answer) : : "x9", "memory");
#else
  __asm__ volatile(".option push; .option norvc; unimp; .option pop; mv %0, t1" : "=r"(answer) : : "t1", "memory");
#endif
  CHECK(answer == 42);
}

static volatile double scale = 3;

static void disturb_registers(int signal, siginfo_t* info, void* context) {
  char text[100];
  snprintf(text, sizeof text, "%.1f %.1Lf", scale / 7, (long double)scale / 7);
  fesetround(FE_UPWARD);
  remember(signal, info, context);
}

static double sum_of_series(void) {
  double sum = 0;
  for (int i = 1; i < 40; ++i) sum += scale / i + (double)((long double)scale / (i + 2));
  return sum;
}

static atomic_int computing;

static void compute_until_handled(void) {
  const double expected = sum_of_series();
  for (computing = 1; !handled;) CHECK(sum_of_series() == expected);
  CHECK(fegetround() == FE_TONEAREST);
}

static void interrupted_computation(void) {
  handle(SIGUSR1, disturb_registers, 0);
  struct Actor worker;
  start(&worker, compute_until_handled);
  while (!computing) sched_yield();
  CHECK(pthread_kill(worker.thread, SIGUSR1) == 0);
  join(&worker);
}

static char spare_stack[1 << 16];

static void leave_spare_stack(int signal, siginfo_t* info, void* context) {
  stack_t now;
  CHECK(sigaltstack(NULL, &now) == 0 && now.ss_flags == SS_ONSTACK &&
        (uintptr_t)&now - (uintptr_t)spare_stack < sizeof spare_stack);
  FAILS(sigaltstack(&now, NULL), EPERM);
  leave(signal, info, context);
}

static int recurse(int depth) {  // NOLINT(misc-no-recursion)
  volatile char frame[2000];
  frame[0] = (char)depth;
  return depth == zero - 1 ? 0 : recurse(depth + 1) + frame[0];
}

static void overflow_the_stack(void) {
  CHECK(sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL) == 0);
  if (!sigsetjmp(escape, 1)) zero = recurse(0);
}

static void stack_overflow(void) {
  handle(SIGSEGV, leave_spare_stack, SA_ONSTACK);
  together(overflow_the_stack, nothing);
  CHECK(handled == 1);
}

static void tick_every_millisecond(__itimer_which_t which) {
  CHECK(setitimer(which, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL) == 0);
}

static void write_at_third_tick(int signal, siginfo_t* info, void* context) {
  remember(signal, info, context);
  if (handled == 3) CHECK(write(ends[1], "x", 1) == 1);
}

static void interrupted_calls(void) {
  char byte = 0;
  CHECK(pipe(ends) == 0);
  handle(SIGALRM, write_at_third_tick, SA_RESTART);
  tick_every_millisecond(ITIMER_REAL);
  CHECK(read(ends[0], &byte, 1) == 1 && handled >= 3);
  struct timespec left;
  FAILS(nanosleep(&(struct timespec){1000, 0}, &left), EINTR);
  CHECK(left.tv_sec > 900 && left.tv_sec <= 1000);
  FAILS(poll(NULL, 0, -1), EINTR);
  FAILS(pause(), EINTR);
  handle(SIGALRM, remember, 0);
  FAILS(read(ends[0], &byte, 1), EINTR);
  while (syscall(SYS_futex, &zero, FUTEX_WAIT_PRIVATE, 0, NULL) == 0) continue;
  CHECK(errno == EINTR);
  alarm(500);
  CHECK(alarm(0) > 400);
}

static void timers(void) {
  timer_t timer = NULL;
  mask(SIG_BLOCK, SIGUSR1);
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1, .sigev_value = {7}};
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, 0}, {0, millisecond}}, NULL) == 0);
  const sigset_t set = only(SIGUSR1);
  CHECK(sigwaitinfo(&set, &last) == SIGUSR1 && last.si_code == SI_TIMER && last.si_value.sival_int == 7);
  CHECK(timer_delete(timer) == 0);

  handle(SIGPROF, remember, 0);
  tick_every_millisecond(ITIMER_PROF);
  while (!handled) continue;
}

static void note_clean_up(void* unused) {
  (void)unused;
  ++handled;
}

static void block_for_ever(void) {
  pthread_cleanup_push(note_clean_up, NULL);
  pause();
  pthread_cleanup_pop(0);
}

static void cancellation(void) {
  struct Actor blocked;
  void* result = NULL;
  start(&blocked, block_for_ever);
  CHECK(pthread_cancel(blocked.thread) == 0 && pthread_join(blocked.thread, &result) == 0);
  CHECK(result == PTHREAD_CANCELED && handled == 1);
}

static sigset_t both;
static void accept_either(void) { CHECK(sigwait(&both, &(int){0}) == 0); }

static void signals_to_the_process(void) {
  both = only(SIGUSR1);
  sigaddset(&both, SIGUSR2);
  CHECK(pthread_sigmask(SIG_BLOCK, &both, NULL) == 0);
  struct Actor waiters[2];
  for (int i = 0; i < 2; ++i) start(&waiters[i], accept_either);
  CHECK(usleep(1000) == 0 && kill(getpid(), SIGUSR1) == 0 && kill(getpid(), SIGUSR2) == 0);
  for (int i = 0; i < 2; ++i) join(&waiters[i]);

  handle(SIGUSR1, remember, 0);
  const sigset_t other = only(SIGUSR2);
  CHECK(raise(SIGUSR1) == 0);
  FAILS(ppoll(NULL, 0, &(struct timespec){0}, &other), EINTR);
  CHECK(handled == 1);
}

MAIN(CASE(masks), CASE(accepted_signals), CASE(exact_faults), CASE(kinds_of_fault), CASE(changed_context),
     CASE(interrupted_computation), CASE(stack_overflow), CASE(interrupted_calls), CASE(timers), CASE(cancellation),
     CASE(signals_to_the_process))
