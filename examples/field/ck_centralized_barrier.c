// Bug: ck_barrier_centralized() has no release fence before a thread counts itself in.
#include <ck_barrier.h>

#include "field.h"

static ck_barrier_centralized_t barrier = CK_BARRIER_CENTRALIZED_INITIALIZER;
static bool fenced;
static int message;

static void cross(void) {
  ck_barrier_centralized_state_t state = CK_BARRIER_CENTRALIZED_STATE_INITIALIZER;
  ck_barrier_centralized(&barrier, &state, 2);
}

static void write_and_cross(void) {
  message = 1;
  if (fenced) ck_pr_fence_release();
  cross();
}

static void cross_and_read(void) {
  cross();
  require(message == 1, "a write from before the barrier is missing after it");
}

int main(int argc, char** argv) {
  fenced = has_argument(argc, argv, "fenced");
  run_two(write_and_cross, cross_and_read);
}
