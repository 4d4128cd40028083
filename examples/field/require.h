// The check that the tests in C and in C++ share.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(bool holds, const char* complaint) {
  if (holds) return;
  fprintf(stderr, "%s\n", complaint);
  abort();
}
