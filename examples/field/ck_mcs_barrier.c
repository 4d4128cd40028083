// Bug: ck_barrier_mcs() can release a thread before it has reset that thread's flag, and so erase its next arrival.
#include <ck_barrier.h>

#include "field.h"

static ck_barrier_mcs_t barrier[2];
static bool once;

static void cross(void) {
  ck_barrier_mcs_state_t state;
  ck_barrier_mcs_subscribe(barrier, &state);
  ck_barrier_mcs(barrier, &state);
  if (!once) ck_barrier_mcs(barrier, &state);
}

int main(int argc, char** argv) {
  once = has_argument(argc, argv, "once");
  ck_barrier_mcs_init(barrier, 2);
  run_two(cross, cross);
}
