// The lock states of a Header.
#pragma once

namespace fastlock {

enum class State {
  unlocked,
  fast_locked,   // Held, and recorded in the holder's lock stack. Mode::lightweight only.
  stack_locked,  // Held by a Guard, which keeps the displaced header. Mode::legacy only.
  inflated,      // A monitor records the owner, if there is one, and the threads that block or wait.
};

}  // namespace fastlock
