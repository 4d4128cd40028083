/* Marks for the explorer, in C or C++. A program that uses only these need not link the library.
 *
 * On real hardware and under QEMU, each is one system call that Linux refuses, and errno stays as it was.
 * docs/explorer.md has examples. */
#ifndef FASTLOCK_EXPLORE_H
#define FASTLOCK_EXPLORE_H

#include <errno.h>
#include <sys/prctl.h>

/* NOLINTBEGIN(modernize-redundant-void-arg): C needs it. */

/* Not for callers. */
static inline void fastlock_internal_tell_explorer(unsigned long request, const char* text) {
  const int saved = errno;
  prctl(0x464c4f43, request, text, 0UL, 0UL);
  errno = saved;
}

/* Schedules begin at the first call. Until then, threads just run in turn, once for the whole search. */
static inline void fastlock_explore_begin(void) {
  /* This note in the program's file tells the explorer not to begin at the first thread. */
  __asm__ __volatile__(
      ".pushsection .note.fastlock, \"a\", %note\n"
      ".balign 4\n"
      ".4byte 9, 0, 1\n"
      ".asciz \"fastlock\"\n"
      ".balign 4\n"
      ".popsection");
  fastlock_internal_tell_explorer(3, "");
}

/* The schedule ends here, and passes. So a check that has failed must have ended the program already, unless it is one
 * of GoogleTest's. */
static inline void fastlock_explore_end(void) { fastlock_internal_tell_explorer(4, ""); }

/* A search is inconclusive unless one of its schedules reaches this outcome. */
static inline void fastlock_explore_expect(const char* outcome) { fastlock_internal_tell_explorer(1, outcome); }

/* This schedule has reached the outcome. */
static inline void fastlock_explore_reached(const char* outcome) { fastlock_internal_tell_explorer(2, outcome); }

/* NOLINTEND(modernize-redundant-void-arg) */

#endif
