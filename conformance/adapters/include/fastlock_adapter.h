/* The functions of a lock's adapter in C. Define the first five, and those of each feature that it supports. */
#ifndef FASTLOCK_ADAPTER_H
#define FASTLOCK_ADAPTER_H

/* NOLINTBEGIN(modernize-deprecated-headers, modernize-macro-to-enum, modernize-redundant-void-arg): this is C. */
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each `lock` points at this many bytes, aligned to 16. A larger lock keeps a pointer there. */
#define LOCK_ADAPTER_BYTES 128

enum LockAdapterStatus { lock_adapter_ok, lock_adapter_not_owner, lock_adapter_was_interrupted };

void lock_adapter_init(void* lock);
void lock_adapter_destroy(void* lock);
void lock_adapter_lock(void* lock);
bool lock_adapter_try_lock(void* lock);
enum LockAdapterStatus lock_adapter_unlock(void* lock);

/* timed */
bool lock_adapter_try_lock_for(void* lock, int64_t nanoseconds);

/* wait. A time-out gives lock_adapter_ok. */
enum LockAdapterStatus lock_adapter_wait(void* lock);
enum LockAdapterStatus lock_adapter_wait_for(void* lock, int64_t nanoseconds);
enum LockAdapterStatus lock_adapter_notify_one(void* lock);
enum LockAdapterStatus lock_adapter_notify_all(void* lock);

/* interrupt. A thread's handle stays valid after the thread has ended. */
void* lock_adapter_current_thread(void);
void lock_adapter_interrupt(void* thread);
bool lock_adapter_interrupted(void);

/* hash */
uint32_t lock_adapter_identity_hash(void* lock);

/* attach */
void lock_adapter_attach_thread(void);
void lock_adapter_detach_thread(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-deprecated-headers, modernize-macro-to-enum, modernize-redundant-void-arg) */

#endif
