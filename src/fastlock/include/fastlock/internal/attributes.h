/* Compiler attributes that the C and C++ headers share. */
#pragma once

/* Everything else in the library is hidden. */
#define FASTLOCK_EXPORT __attribute__((visibility("default")))

/* An exported function that uses thread-local variables, errno among them. If link-time optimisation inlined it, its
   caller could keep their addresses while a fiber changes thread. */
#define FASTLOCK_ENTRY FASTLOCK_EXPORT __attribute__((noinline))

/* An out-of-line copy could be merged by the linker with one built for another port, or without ThreadSanitizer. */
#define FASTLOCK_INLINE __attribute__((always_inline)) inline
