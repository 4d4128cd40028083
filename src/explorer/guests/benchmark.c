// The benchmark's subject: two threads that share a mutex, sized to about 3,000 instructions a schedule.
#include "guest.h"

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static int total;

enum { rounds = 6 };

static void add(void) {
  for (int i = 0; i < rounds; ++i) {
    pthread_mutex_lock(&guard);
    ++total;
    pthread_mutex_unlock(&guard);
  }
}

static void two_threads(void) {
  together(add, add);
  CHECK(total == 2 * rounds);
}

MAIN(CASE(two_threads))
