// A shared library with a thread-local variable, a lock, and a race.
#include <stdatomic.h>

static _Thread_local int calls;
static atomic_int plugin_lock;
static volatile int plugin_total;

int count_calls(void) { return ++calls; }

#ifdef INCOMPLETE
int defined_nowhere(void);
int never_called(void) { return defined_nowhere(); }
#endif

int add_unlocked(void) {
  const int before = plugin_total;
  plugin_total = before + 1;
  return before;
}

int add_locked(void) {
  while (atomic_exchange_explicit(&plugin_lock, 1, memory_order_acquire)) continue;
  const int before = add_unlocked();
  atomic_store_explicit(&plugin_lock, 0, memory_order_release);  // audit(acquire): RISC-V has only a swap for this.
  return before;
}
