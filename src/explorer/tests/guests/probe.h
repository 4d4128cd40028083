// What the probes of Linux share. Each probe must pass on a real kernel too, and runs in an empty working directory.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "guest.h"

#define FAILS(call, error) CHECK((errno = 0, (long)(call) == -1 && errno == (error)))

enum { page = 4096, millisecond = 1000000 };

static inline long now_on(clockid_t clock) {
  struct timespec time;
  CHECK(clock_gettime(clock, &time) == 0);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

static inline char* map_pages(size_t count, int sharing) {
  char* memory = mmap(NULL, count * page, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  return memory;
}

static inline void handle(int signal, void (*handler)(int, siginfo_t*, void*), int flags) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
  CHECK(sigaction(signal, &action, NULL) == 0);
}

static inline sigset_t only(int signal) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, signal);
  return set;
}

static inline void mask(int how, int signal) {
  const sigset_t set = only(signal);
  CHECK(pthread_sigmask(how, &set, NULL) == 0);
}

// As waitpid() gives it.
static inline int status_of_child(void (*run)(void)) {
  const pid_t child = fork();
  if (child == 0) {
    run();
    _exit(0);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child);
  return status;
}

static inline void nothing(void) {}
