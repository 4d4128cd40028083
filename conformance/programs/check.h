/* The one assertion of the test programs that do without GoogleTest. It works in C, and outside main(). */
#pragma once

/* NOLINTBEGIN(modernize-deprecated-headers) */
#include <stdio.h>
#include <stdlib.h>
/* NOLINTEND(modernize-deprecated-headers) */

#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), _Exit(1)))
