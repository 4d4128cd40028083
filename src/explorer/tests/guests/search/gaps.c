// Programs that fail only if another thread runs just before an access, where no point precedes it.
#include <poll.h>
#include <unistd.h>

#include "../guest.h"

static _Alignas(64) volatile long data;
static _Alignas(64) atomic_long flag;
static _Alignas(64) volatile long other;

// The reader lacks an acquire, and whatever it does first hides all that was stored until then.
static void publish(void) {
  data = 1;
  atomic_thread_fence(memory_order_seq_cst);
  STORE(&flag, 1, relaxed);
}
static inline void consume(void) {
  if (LOAD(&flag, relaxed)) CHECK(data);
}

static void sleep_and_consume(void) {
  usleep(100);
  consume();
}
static void sleep_and_publish(void) {
  usleep(100);
  publish();
}
static void read_after_sleep(void) { together(sleep_and_consume, sleep_and_publish); }

static void* volatile kept;
static void allocate_and_consume(void) {
  kept = malloc(32);
  consume();
}
static void read_after_malloc(void) { together(allocate_and_consume, publish); }

static void nothing(void) {}
static void read_after_join(void) {
  struct Actor idler;
  struct Actor writer;
  start(&idler, nothing);
  start(&writer, publish);
  join(&idler);
  consume();
  join(&writer);
}

static _Alignas(64) atomic_long own;
static void acquire_and_consume(void) {
  STORE(&own, 1, relaxed);
  other = 1;
  (void)LOAD(&own, acquire);
  consume();
}
static void read_after_own_acquire(void) { together(acquire_and_consume, publish); }

static void fence_and_consume(void) {
  other = 1;
  atomic_thread_fence(memory_order_seq_cst);
  consume();
}
static void publish_and_look(void) {
  publish();
  (void)other;
}
static void read_after_fence(void) { together(fence_and_consume, publish_and_look); }

static int ends[2];
static void take_byte(void) {
  char byte = 0;
  CHECK(read(ends[0], &byte, 1) == 1);
  data = 1;
}
static void give_byte(void) {
  struct pollfd readable = {ends[0], POLLIN, 0};
  usleep(100000);
  CHECK(write(ends[1], "x", 1) == 1);
  if (poll(&readable, 1, 0) == 0) CHECK(data);
}
static void store_after_read(void) {
  CHECK(pipe(ends) == 0);
  together(take_byte, give_byte);
}

static long* volatile block;
static void use_block(void) {
  const long* found = block;
  if (found) other = found[4];
}
__attribute__((noinline)) static void drop(long* volatile* place) {
  free(*place);
  *place = NULL;
}
static long* volatile* volatile place_of_block = &block;
static void store_after_free(void) {
  struct Actor user;
  block = calloc(1, 64);
  start(&user, use_block);
  drop(place_of_block);
  join(&user);
}

// The pointer is read while it is the second, and what it points to after it has become the third.
static _Alignas(64) volatile long nodes[3];
static volatile long* volatile head = nodes;
static void follow_head(void) {
  const volatile long* found = head;
  STORE(&flag, 1, relaxed);
  const long value = *found;
  CHECK(found != &nodes[1] || value == 0);
}
static void move_head(void) {
  if (!LOAD(&flag, acquire)) return;
  for (int node = 1; node < 3; ++node) {
    head = &nodes[node];
    atomic_thread_fence(memory_order_seq_cst);
  }
  nodes[1] = 1;
}
static void use_of_a_late_load(void) { together(follow_head, move_head); }

MAIN(CASE(read_after_sleep), CASE(read_after_malloc), CASE(read_after_join), CASE(read_after_own_acquire),
     CASE(read_after_fence), CASE(store_after_read), CASE(store_after_free), CASE(use_of_a_late_load))
