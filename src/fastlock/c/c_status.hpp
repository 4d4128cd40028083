// Turns the exceptions of the C++ interface into the status codes of the C one.
#pragma once

#include <type_traits>

#include <fastlock/fastlock.h>

namespace fastlock_internal {

// Call it from a catch block. It also records the message for fastlock_last_error().
fastlock_status status_of_current_exception() noexcept;

// The body returns a status, or nothing for FASTLOCK_OK.
template <class Body>
fastlock_status with_status(Body body) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return FASTLOCK_OK;
    } else {
      return body();
    }
  } catch (...) {
    return status_of_current_exception();
  }
}

[[noreturn]] void reject_null(const char* argument);

template <class Pointee>
Pointee& non_null(Pointee* pointer, const char* argument) {
  if (pointer == nullptr) reject_null(argument);
  return *pointer;
}

}  // namespace fastlock_internal
