// Tells ThreadSanitizer of the orderings that it cannot see: those in assembly, and those in a library built without
// it.
#pragma once

#include "attributes.h"

#if defined(__SANITIZE_THREAD__)
#define FASTLOCK_UNDER_TSAN
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define FASTLOCK_UNDER_TSAN
#endif
#endif

// Weak, so they are null in a program without ThreadSanitizer.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" FASTLOCK_EXPORT __attribute__((weak)) void __tsan_acquire(void* address);
extern "C" FASTLOCK_EXPORT __attribute__((weak)) void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace fastlock_internal {

// The portable-tsan target turns these off, so that ThreadSanitizer checks the library's own orderings.
FASTLOCK_INLINE void tsan_acquire([[maybe_unused]] void* address) {
#ifndef FASTLOCK_NO_TSAN_ANNOTATIONS
  if (__tsan_acquire != nullptr) __tsan_acquire(address);
#endif
}

FASTLOCK_INLINE void tsan_release([[maybe_unused]] void* address) {
#ifndef FASTLOCK_NO_TSAN_ANNOTATIONS
  if (__tsan_release != nullptr) __tsan_release(address);
#endif
}

}  // namespace fastlock_internal
