// Locks work in the earliest constructor and in the last destructor.
#include <chrono>

#include <fastlock/fastlock.hpp>

#include "check.h"

namespace {

constinit fastlock::Header spanning;
int uses = 0;

void use_a_lock() {
  fastlock::Header header;
  const fastlock::Guard held(header);
  CHECK(header.wait_for(std::chrono::microseconds(100)) == std::cv_status::timeout);
  CHECK(header.identity_hash() != 0 && header.hold_count() == 1);
  ++uses;
}

struct User {
  User() { use_a_lock(); }
  ~User() { use_a_lock(); }
} const user;

[[gnu::constructor(101)]] void first() {
  use_a_lock();
  spanning.lock();
}

[[gnu::destructor(101)]] void last() {
  spanning.unlock();
  use_a_lock();
  CHECK(uses == 4);
  CHECK(fastlock::stats().live_monitors == 0);
  ANNOUNCE_PASS("ModesProcess.LocksWorkBeforeAndAfterMain");
  _Exit(0);
}

}  // namespace

int main() {
  CHECK(spanning.hold_count() == 1);
  return 1;  // Only last() can pass this test.
}
