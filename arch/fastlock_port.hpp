// Picks the port. Each one defines, in namespace fastlock_internal:
//
// port_name         Its folder.
// try_fast_lock     Adds a hold if the lock stack has room, and the object is unlocked or on top of the stack.
// try_fast_unlock   Drops a hold if the object is on top, unless it is the last and the header is inflated.
// spin_pause        One step of a spin loop.
//
// A fast path that returns false has changed nothing. It never fails only because the hash or the payload changed.
// It reads the thread pointer each time that it runs, since its caller may be a fiber that has changed thread.
#pragma once

#if defined(FASTLOCK_PORTABLE) || !defined(__LP64__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#include "portable/fast_path.hpp"
#elif defined(__x86_64__)
#include "x86_64/fast_path.hpp"
#elif defined(__aarch64__)
#include "aarch64/fast_path.hpp"
#elif defined(__riscv) && defined(__riscv_atomic)
#include "riscv64/fast_path.hpp"
#else
#include "portable/fast_path.hpp"
#endif
