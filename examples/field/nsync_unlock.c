// Bug: when it has a waiter to wake, nsync_mu_unlock() gives up the mutex with a CAS that is not a release.
#include <nsync.h>
#include <stdatomic.h>

#include "field.h"

static nsync_mu mutex = NSYNC_MU_INIT;
static bool fenced;
static int count;

static void add(void) {
  nsync_mu_lock(&mutex);
  ++count;
  if (fenced) atomic_thread_fence(memory_order_release);
  nsync_mu_unlock(&mutex);
}

int main(int argc, char** argv) {
  fenced = has_argument(argc, argv, "fenced");
  run_three(add, add, add);  // One unlocks, one waits, and one takes the mutex without waiting.
  require(count == 3, "an increment was lost");
}
