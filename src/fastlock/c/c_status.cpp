#include "c/c_status.hpp"

#include <pthread.h>

#include <cstdlib>
#include <cstring>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>

#include <fastlock/header.hpp>

namespace fastlock_internal {
namespace {

// Not a thread_local, because the library's thread-local storage comes from dlopen()'s small reserve.
constinit std::optional<pthread_key_t> message_key;

[[gnu::constructor(101)]] void make_message_key() {
  if (pthread_key_t fresh{}; pthread_key_create(&fresh, std::free) == 0) message_key = fresh;
}

fastlock_status fail(fastlock_status status, const char* message) {
  if (const auto key = message_key) {
    void* old = pthread_getspecific(*key);
    void* copy = strdup(message);
    std::free(pthread_setspecific(*key, copy) == 0 ? old : copy);
  }
  return status;
}

}  // namespace

fastlock_status status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const fastlock::Interrupted&) {
    return FASTLOCK_INTERRUPTED;
  } catch (const fastlock::IllegalMonitorState& error) {
    return fail(FASTLOCK_ILLEGAL_MONITOR_STATE, error.what());
  } catch (const std::bad_alloc&) {
    return fail(FASTLOCK_OUT_OF_MEMORY, "fastlock: out of memory");
  } catch (const std::invalid_argument& error) {
    return fail(FASTLOCK_INVALID_ARGUMENT, error.what());
  } catch (const std::out_of_range& error) {
    return fail(FASTLOCK_INVALID_ARGUMENT, error.what());
  } catch (const std::exception& error) {
    return fail(FASTLOCK_INVALID_STATE, error.what());
  }
}

void reject_null(const char* argument) {
  throw std::invalid_argument(std::string("fastlock: ") + argument + " is null");
}

}  // namespace fastlock_internal

const char* fastlock_last_error() noexcept {
  const auto key = fastlock_internal::message_key;
  const void* message = key ? pthread_getspecific(*key) : nullptr;
  return message != nullptr ? static_cast<const char*>(message) : "";
}

const char* fastlock_status_name(fastlock_status status) noexcept {
  switch (status) {
    case FASTLOCK_OK:
      return "FASTLOCK_OK";
    case FASTLOCK_BUSY:
      return "FASTLOCK_BUSY";
    case FASTLOCK_TIMED_OUT:
      return "FASTLOCK_TIMED_OUT";
    case FASTLOCK_INTERRUPTED:
      return "FASTLOCK_INTERRUPTED";
    case FASTLOCK_ILLEGAL_MONITOR_STATE:
      return "FASTLOCK_ILLEGAL_MONITOR_STATE";
    case FASTLOCK_OUT_OF_MEMORY:
      return "FASTLOCK_OUT_OF_MEMORY";
    case FASTLOCK_INVALID_ARGUMENT:
      return "FASTLOCK_INVALID_ARGUMENT";
    case FASTLOCK_INVALID_STATE:
      return "FASTLOCK_INVALID_STATE";
  }
  return "not a fastlock_status";
}
