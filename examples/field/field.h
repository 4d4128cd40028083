// What the tests in C share: their argument, and running functions side by side.
#pragma once

#include <pthread.h>
#include <string.h>

#include "require.h"

// A test of a bug takes one argument that works around its cause, so that the same test must then pass.
static inline bool has_argument(int argc, char** argv, const char* word) {
  require(argc == 1 || (argc == 2 && strcmp(argv[1], word) == 0), "unknown argument");
  return argc == 2;
}

struct Thread {
  void (*body)(void);
  pthread_t handle;
};

static inline void* run_body(void* thread) {
  ((struct Thread*)thread)->body();
  return NULL;
}

static inline void start(struct Thread* thread, void (*body)(void)) {
  thread->body = body;
  require(pthread_create(&thread->handle, NULL, run_body, thread) == 0, "no thread could be started");
}

static inline void join(struct Thread* thread) { pthread_join(thread->handle, NULL); }

static inline void run_two(void (*first)(void), void (*second)(void)) {
  struct Thread other;
  start(&other, second);
  first();
  join(&other);
}

static inline void run_three(void (*first)(void), void (*second)(void), void (*third)(void)) {
  struct Thread other;
  start(&other, third);
  run_two(first, second);
  join(&other);
}
