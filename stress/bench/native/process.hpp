// What the kernel knows of this process.
#pragma once

#include <sys/types.h>

namespace bench {

double cpu_seconds();
double resident_bytes();
bool is_asleep(pid_t thread);

}  // namespace bench
