// nsync's once runs its function once, and its counter publishes what the threads that count down have written.
#include <nsync.h>

#include "field.h"

static nsync_once once = NSYNC_ONCE_INIT;
static nsync_counter unfinished;
static int set_ups;
static int result;

static void set_up(void) { ++set_ups; }

static void work(void) {
  nsync_run_once(&once, set_up);
  result = set_ups;
  nsync_counter_add(unfinished, -1);
}

static void collect(void) {
  nsync_run_once(&once, set_up);
  nsync_counter_wait(unfinished, nsync_time_no_deadline);
  require(result == 1, "the result is wrong");
}

int main(void) {
  unfinished = nsync_counter_new(1);
  run_two(collect, work);
  nsync_counter_free(unfinished);
}
