// A race that x86_64 hides: on Arm and RISC-V, the reader can see the flag before the message. README.md finds it.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int message, ready;

static void* writer(void* unused) {
  atomic_store_explicit(&message, 42, memory_order_relaxed);
  atomic_store_explicit(&ready, 1, memory_order_relaxed);  // The bug: this needs memory_order_release.
  return unused;
}

int main(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, writer, NULL) != 0) return 2;
  if (atomic_load_explicit(&ready, memory_order_acquire)) {
    assert(atomic_load_explicit(&message, memory_order_relaxed) == 42);
  }
  return pthread_join(thread, NULL);
}
