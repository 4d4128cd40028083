/* A user's C program. Its second unlock makes the library throw and catch inside. */
#include <stdio.h>

#include <fastlock/fastlock.h>

int main(void) {
  fastlock_header header = FASTLOCK_HEADER_INIT;
  const bool right = fastlock_lock(&header) == FASTLOCK_OK && fastlock_wait_for(&header, 1000) == FASTLOCK_TIMED_OUT &&
                     fastlock_unlock(&header) == FASTLOCK_OK &&
                     fastlock_unlock(&header) == FASTLOCK_ILLEGAL_MONITOR_STATE;
  puts(right ? "C is right" : "C is wrong");
  return 0;
}
