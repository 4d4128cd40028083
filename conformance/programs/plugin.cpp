// A shared object with its own inlined copy of the fast path. load_plugins.cpp loads two of them.
#include <chrono>

#include <fastlock/fastlock.hpp>

extern "C" {

FASTLOCK_EXPORT void lock(fastlock::Header* header) { header->lock(); }

FASTLOCK_EXPORT void wait_a_moment(fastlock::Header* header) { header->wait_for(std::chrono::microseconds(100)); }

// False if the library refuses, which shows that its exception types are the plugin's too.
FASTLOCK_EXPORT bool unlock(fastlock::Header* header) {
  try {
    header->unlock();
    return true;
  } catch (const fastlock::IllegalMonitorState&) {
    return false;
  }
}
}
