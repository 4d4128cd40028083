// What the explorer's test programs share. Each program holds several cases, and its first argument names one.
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Case {
  const char* name;
  void (*run)(void);
};

static inline int run_case(const char* name, const struct Case* cases, size_t count) {
  for (size_t i = 0; name && i < count; ++i) {
    if (strcmp(name, cases[i].name) != 0) continue;
    cases[i].run();
    return 0;
  }
  fputs("no such case\n", stderr);
  return 64;
}

#define CASE(name) {#name, name}
#define MAIN(...)                                                                    \
  int main(int argc, char** argv) {                                                  \
    static const struct Case cases[] = {__VA_ARGS__};                                \
    return run_case(argc > 1 ? argv[1] : NULL, cases, sizeof cases / sizeof *cases); \
  }

#define CHECK(condition) ((condition) ? (void)0 : (fputs("check failed: " #condition "\n", stderr), abort()))

#define LOAD(place, order) atomic_load_explicit(place, memory_order_##order)
#define STORE(place, value, order) atomic_store_explicit(place, value, memory_order_##order)

struct Actor {
  void (*run)(void);
  pthread_t thread;
};

static inline void* act(void* actor) {
  ((struct Actor*)actor)->run();
  return NULL;
}

static inline void start(struct Actor* actor, void (*run)(void)) {
  actor->run = run;
  CHECK(pthread_create(&actor->thread, NULL, act, actor) == 0);
}

static inline void join(struct Actor* actor) { CHECK(pthread_join(actor->thread, NULL) == 0); }

// Runs each function in a thread of its own, and waits for both.
static inline void together(void (*first)(void), void (*second)(void)) {
  struct Actor actors[2];
  start(&actors[0], first);
  start(&actors[1], second);
  join(&actors[0]);
  join(&actors[1]);
}
