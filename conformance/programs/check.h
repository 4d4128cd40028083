/* The assertion and the closing line of the test programs that do without GoogleTest. They work in C, and outside
 * main(). */
#pragma once

/* NOLINTBEGIN(modernize-deprecated-headers) */
#include <stdio.h>
#include <stdlib.h>
/* NOLINTEND(modernize-deprecated-headers) */

#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), _Exit(1)))

/* The last step of a test. Without this line, exit status 0 is no pass. */
#define ANNOUNCE_PASS(name) CHECK(printf("PASSED: %s.\n", name) > 0 && fflush(stdout) == 0)
