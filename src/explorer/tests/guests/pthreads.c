// Correct programs on glibc's synchronisation.
#include <errno.h>
#include <semaphore.h>
#include <time.h>

#include "guest.h"

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static int data;
static int copy;

static void add_under_mutex(void) {
  for (int i = 0; i < 2; ++i) {
    pthread_mutex_lock(&guard);
    ++data;
    pthread_mutex_unlock(&guard);
  }
}

static void mutex(void) {
  together(add_under_mutex, add_under_mutex);
  CHECK(data == 4);
}

static pthread_rwlock_t shared_guard = PTHREAD_RWLOCK_INITIALIZER;

static void write_then_read(void) {
  pthread_rwlock_wrlock(&shared_guard);
  ++data;
  ++copy;
  pthread_rwlock_unlock(&shared_guard);
  pthread_rwlock_rdlock(&shared_guard);
  CHECK(data == copy);
  pthread_rwlock_unlock(&shared_guard);
}

static void rwlock(void) {
  together(write_then_read, write_then_read);
  CHECK(data == 2);
}

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void produce(void) {
  pthread_mutex_lock(&guard);
  data = 1;
  pthread_mutex_unlock(&guard);
  pthread_cond_signal(&changed);
}

static void consume(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += 5;
  pthread_mutex_lock(&guard);
  while (!data) CHECK(pthread_cond_timedwait(&changed, &guard, &deadline) != ETIMEDOUT);
  pthread_mutex_unlock(&guard);
}

static void condition(void) { together(consume, produce); }

static pthread_barrier_t meeting;

static void write_data_and_meet(void) {
  data = 1;
  pthread_barrier_wait(&meeting);
  CHECK(copy == 1);
}

static void write_copy_and_meet(void) {
  copy = 1;
  pthread_barrier_wait(&meeting);
  CHECK(data == 1);
}

static void barrier(void) {
  pthread_barrier_init(&meeting, NULL, 2);
  together(write_data_and_meet, write_copy_and_meet);
  pthread_barrier_destroy(&meeting);
}

static sem_t ready;

static void write_and_post(void) {
  data = 1;
  sem_post(&ready);
}

static void wait_and_read(void) {
  CHECK(sem_wait(&ready) == 0);
  CHECK(data == 1);
}

static void semaphore(void) {
  sem_init(&ready, 0, 0);
  together(wait_and_read, write_and_post);
}

static pthread_once_t first_time = PTHREAD_ONCE_INIT;

static void set_data(void) { data = 1; }

static void initialise_and_read(void) {
  pthread_once(&first_time, set_data);
  CHECK(data == 1);
}

static void once(void) { together(initialise_and_read, initialise_and_read); }

// More blocks than a thread's cache holds, so that some go to the arena's fast bins.
enum { block_count = 9 };
static void* blocks[2][block_count];

static void free_blocks(int set) {
  for (int i = 0; i < block_count; ++i) free(blocks[set][i]);
}

static void free_first_blocks(void) { free_blocks(0); }
static void free_second_blocks(void) { free_blocks(1); }

static void allocator(void) {
  for (int i = 0; i < 2 * block_count; ++i) {
    blocks[i % 2][i / 2] = malloc(24);
    memset(blocks[i % 2][i / 2], 0x55, 24);
  }
  struct Actor actors[2];
  start(&actors[0], free_first_blocks);
  start(&actors[1], free_second_blocks);
  for (int i = 0; i < 4; ++i) {
    static void* volatile kept;
    kept = malloc(24);
    CHECK(kept);
  }
  join(&actors[0]);
  join(&actors[1]);
}

MAIN(CASE(mutex), CASE(rwlock), CASE(condition), CASE(barrier), CASE(semaphore), CASE(once), CASE(allocator))
