/* A plain pthread mutex, as an adapter of C functions. */
#include <pthread.h>

#include <fastlock_adapter.h>

_Static_assert(sizeof(pthread_mutex_t) <= LOCK_ADAPTER_BYTES, "the mutex must fit");

void lock_adapter_init(void* lock) { pthread_mutex_init(lock, NULL); }
void lock_adapter_destroy(void* lock) { pthread_mutex_destroy(lock); }
void lock_adapter_lock(void* lock) { pthread_mutex_lock(lock); }
bool lock_adapter_try_lock(void* lock) { return pthread_mutex_trylock(lock) == 0; }

enum LockAdapterStatus lock_adapter_unlock(void* lock) {
  return pthread_mutex_unlock(lock) == 0 ? lock_adapter_ok : lock_adapter_not_owner;
}
