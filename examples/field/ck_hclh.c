// Bug: ck_spinlock_hclh_lock() has no acquire fence when the lock comes from a thread of the same cluster.
#include <ck_spinlock.h>

#include "field.h"

static ck_spinlock_hclh_t* global_queue;
static ck_spinlock_hclh_t* cluster_queue;
static bool fenced;
static int count;

static void add(ck_spinlock_hclh_t* node) {
  ck_spinlock_hclh_lock(&global_queue, &cluster_queue, node);
  if (fenced) ck_pr_fence_lock();
  ++count;
  ck_spinlock_hclh_unlock(&node);
}

// A node is still in use after its thread has unlocked, so none is on a stack.
static ck_spinlock_hclh_t nodes[2];
static void first(void) { add(&nodes[0]); }
static void second(void) { add(&nodes[1]); }

int main(int argc, char** argv) {
  fenced = has_argument(argc, argv, "fenced");
  static ck_spinlock_hclh_t global_head;
  static ck_spinlock_hclh_t cluster_head;
  ck_spinlock_hclh_init(&global_queue, &global_head, -1);
  ck_spinlock_hclh_init(&cluster_queue, &cluster_head, 0);
  run_two(first, second);
  require(count == 2, "an increment was lost");
}
