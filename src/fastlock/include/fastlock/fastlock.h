/* fastlock for C11, and for runtimes built without exceptions. Each function does what the member of the same name in
 * <fastlock/fastlock.hpp> does, and returns a status where that one throws. No exception leaves these functions. */
#pragma once

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "internal/attributes.h"

#ifdef __cplusplus
#define FASTLOCK_NOEXCEPT noexcept
#define FASTLOCK_ANY_VALUE : unsigned /* As in C, so that the library may look at a wrong value and refuse it. */
extern "C" {
#else
#define FASTLOCK_NOEXCEPT
#define FASTLOCK_ANY_VALUE
#endif

typedef enum fastlock_status FASTLOCK_ANY_VALUE {
  FASTLOCK_OK = 0,
  FASTLOCK_BUSY = 1, /* From fastlock_try_lock(): another thread holds the lock. */
  FASTLOCK_TIMED_OUT = 2,
  FASTLOCK_INTERRUPTED = 3,
  /* These are errors: nothing has changed, and fastlock_last_error() names the cause. */
  FASTLOCK_ILLEGAL_MONITOR_STATE = 4,
  FASTLOCK_OUT_OF_MEMORY = 5,
  FASTLOCK_INVALID_ARGUMENT = 6, /* Also a bad FASTLOCK_MODE or FASTLOCK_VERIFY_HEAVY. */
  FASTLOCK_INVALID_STATE = 7     /* A late fastlock_configure(), a misuse of a fiber, or what legacy mode lacks. */
} fastlock_status;

/* The enumerator's name, such as "FASTLOCK_BUSY". */
FASTLOCK_EXPORT const char* fastlock_status_name(fastlock_status status) FASTLOCK_NOEXCEPT;
/* The message of the calling thread's latest error, valid until its next one. It is "" if there has been none, or
 * if there was no memory to keep it. */
FASTLOCK_EXPORT const char* fastlock_last_error(void) FASTLOCK_NOEXCEPT;

/* ---- Headers ---- */

/* The same word as a fastlock::Header, so C and C++ may share one through a cast. All-zero is unlocked. */
typedef struct fastlock_header {
  __attribute__((aligned(8))) uint64_t word;
} fastlock_header;

#define FASTLOCK_HEADER_INIT {0}
#define FASTLOCK_MAX_PAYLOAD 0x1ffffffu

typedef enum fastlock_state FASTLOCK_ANY_VALUE {
  FASTLOCK_UNLOCKED = 0,
  FASTLOCK_FAST_LOCKED = 1,
  FASTLOCK_STACK_LOCKED = 2,
  FASTLOCK_INFLATED = 3
} fastlock_state;

typedef enum fastlock_clock FASTLOCK_ANY_VALUE {
  FASTLOCK_CLOCK_MONOTONIC = 0,
  FASTLOCK_CLOCK_REALTIME = 1
} fastlock_clock;

FASTLOCK_EXPORT fastlock_status fastlock_init(fastlock_header* header, uint32_t payload) FASTLOCK_NOEXCEPT;

/* Times are in nanoseconds. A time-out of zero or less expires at once, and INT64_MAX never does. */
FASTLOCK_EXPORT fastlock_status fastlock_lock(fastlock_header* header) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_try_lock(fastlock_header* header) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_try_lock_for(fastlock_header* header, int64_t timeout) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_try_lock_until(fastlock_header* header, fastlock_clock clock,
                                                        int64_t deadline) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_unlock(fastlock_header* header) FASTLOCK_NOEXCEPT;

FASTLOCK_EXPORT fastlock_status fastlock_wait(fastlock_header* header) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_wait_for(fastlock_header* header, int64_t timeout) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_wait_until(fastlock_header* header, fastlock_clock clock,
                                                    int64_t deadline) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_notify_one(fastlock_header* header) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_notify_all(fastlock_header* header) FASTLOCK_NOEXCEPT;

FASTLOCK_EXPORT fastlock_status fastlock_identity_hash(fastlock_header* header, uint32_t* hash) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT uint32_t fastlock_payload(const fastlock_header* header) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_set_payload(fastlock_header* header, uint32_t payload) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT size_t fastlock_hold_count(const fastlock_header* header) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_state fastlock_header_state(const fastlock_header* header) FASTLOCK_NOEXCEPT;

/* One hold, as a fastlock::Guard: the way to stack-lock in legacy mode. It must stay in place from a successful
 * fastlock_guard_enter() to its fastlock_guard_exit(), on the same thread. */
typedef struct fastlock_guard {
  __attribute__((aligned(8))) uint64_t opaque[2];
} fastlock_guard;

FASTLOCK_EXPORT fastlock_status fastlock_guard_enter(fastlock_guard* guard, fastlock_header* header) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_guard_exit(fastlock_guard* guard) FASTLOCK_NOEXCEPT;

/* ---- Threads ---- */

/* May be copied, and may outlive its thread. All-zero names no thread. */
typedef struct fastlock_thread {
  __attribute__((aligned(8))) uint64_t opaque[2];
} fastlock_thread;

FASTLOCK_EXPORT fastlock_status fastlock_current_thread(fastlock_thread* thread) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT uint64_t fastlock_thread_id(fastlock_thread thread) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT void fastlock_interrupt(fastlock_thread thread) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT bool fastlock_interrupted(void) FASTLOCK_NOEXCEPT;

/* ---- Fibers ---- */

typedef struct fastlock_fiber fastlock_fiber;

/* As a fastlock::FiberParker. The deadline is on FASTLOCK_CLOCK_MONOTONIC. */
typedef struct fastlock_fiber_parker {
  void (*park)(void* context);
  void (*park_until)(void* context, int64_t deadline);
  void (*unpark)(void* context);
} fastlock_fiber_parker;

/* It copies *parker. */
FASTLOCK_EXPORT fastlock_status fastlock_fiber_create(fastlock_fiber** fiber, const fastlock_fiber_parker* parker,
                                                      void* context) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT void fastlock_fiber_destroy(fastlock_fiber* fiber) FASTLOCK_NOEXCEPT; /* It ignores null. */
FASTLOCK_EXPORT fastlock_status fastlock_fiber_mount(fastlock_fiber* fiber) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_fiber_unmount(fastlock_fiber* fiber) FASTLOCK_NOEXCEPT;
FASTLOCK_EXPORT fastlock_status fastlock_fiber_handle(const fastlock_fiber* fiber,
                                                      fastlock_thread* thread) FASTLOCK_NOEXCEPT;

/* ---- The process ---- */

typedef enum fastlock_mode FASTLOCK_ANY_VALUE {
  FASTLOCK_MODE_LIGHTWEIGHT = 0,
  FASTLOCK_MODE_LEGACY = 1,
  FASTLOCK_MODE_HEAVY = 2
} fastlock_mode;

/* Start from all-zero, which is the default of each option. */
typedef struct fastlock_options {
  fastlock_mode mode;
  bool verify_heavy;
  void (*before_block)(void* context);
  void (*after_block)(void* context);
  void* context;
} fastlock_options;

FASTLOCK_EXPORT fastlock_status fastlock_configure(const fastlock_options* options) FASTLOCK_NOEXCEPT;

FASTLOCK_EXPORT fastlock_status fastlock_visit_roots(fastlock_header* (*forward)(fastlock_header* header,
                                                                                 void* context),
                                                     void* context) FASTLOCK_NOEXCEPT;

typedef struct fastlock_stats {
  size_t live_monitors;
  struct {
    uint64_t contention, wait, overflow, reentry, mode, header_write, unlock;
  } inflations;
  uint64_t deflations;
  uint64_t slow_path_entries;
} fastlock_stats;

FASTLOCK_EXPORT fastlock_stats fastlock_get_stats(void) FASTLOCK_NOEXCEPT;

/* The thread dump as text, which the caller passes to free(). */
FASTLOCK_EXPORT fastlock_status fastlock_thread_dump(char** text) FASTLOCK_NOEXCEPT;

typedef struct fastlock_deadlock_link {
  uint64_t thread;
  const fastlock_header* object;
  uint64_t owner;
} fastlock_deadlock_link;

/* Calls found() once for each cycle. The links are valid during that call. */
FASTLOCK_EXPORT fastlock_status fastlock_find_deadlocks(void (*found)(const fastlock_deadlock_link* links, size_t count,
                                                                      void* context),
                                                        void* context) FASTLOCK_NOEXCEPT;

#ifdef __cplusplus
}
#endif
#undef FASTLOCK_ANY_VALUE
#undef FASTLOCK_NOEXCEPT
/* NOLINTEND(modernize-*,readability-identifier-naming) */
