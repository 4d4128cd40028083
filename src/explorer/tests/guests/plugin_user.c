// A dynamic program that loads plugin.c from its own folder.
#include <dlfcn.h>

#include "guest.h"

static int (*function)(void);
static atomic_int sum;

static void load(const char* name) {
  void* library = dlopen("$ORIGIN/plugin.so", RTLD_NOW);
  CHECK(library);
  *(void**)&function = dlsym(library, name);
}

static void call(void) { atomic_fetch_add_explicit(&sum, function(), memory_order_relaxed); }

static void call_twice(const char* name, int expected) {
  load(name);
  together(call, call);
  CHECK(LOAD(&sum, relaxed) == expected);
}

static void nothing(void) {}

static void loaded_in_each_schedule(void) {
  together(nothing, nothing);
  call_twice("count_calls", 2);
}

static void unlocked(void) { call_twice("add_unlocked", 1); }
static void locked(void) { call_twice("add_locked", 1); }

static void bound_lazily(void) { CHECK(dlopen("$ORIGIN/incomplete.so", RTLD_LAZY)); }

MAIN(CASE(bound_lazily), CASE(loaded_in_each_schedule), CASE(unlocked), CASE(locked))
