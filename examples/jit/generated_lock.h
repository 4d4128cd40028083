// Lock, try-lock and unlock as machine code that is written at run time, from the contract in docs/jit.md.
#pragma once

#include <fastlock/fastlock.h>

#ifdef __cplusplus
extern "C" {
#endif

// Each does what the function of that name in <fastlock/fastlock.h> does, but the header must not be null.
struct GeneratedLock {
  fastlock_status (*lock)(fastlock_header* header);
  fastlock_status (*try_lock)(fastlock_header* header);
  fastlock_status (*unlock)(fastlock_header* header);
};

// Returns null, or else the reason that it could not. The code is never freed.
const char* generate_lock(struct GeneratedLock* generated);

#ifdef __cplusplus
}
#endif
