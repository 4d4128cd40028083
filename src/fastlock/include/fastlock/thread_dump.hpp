// Who holds, who is blocked on and who waits on which object, and the deadlocks among them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "internal/attributes.h"

namespace fastlock {

class Header;

// The objects in a dump are only addresses: they may be gone by the time that it is read.
struct ThreadDump {
  enum class Activity {
    running,
    blocked,  // In a lock call, or taking the lock again at the end of a wait.
    waiting,
    ended,  // Listed because a monitor still names it as the owner.
  };

  struct Hold {
    const Header* object = nullptr;
    std::size_t count = 0;
  };

  struct Thread {
    std::uint64_t id = 0;  // ThreadHandle::id()
    int os_id = 0;         // gettid()
    std::string name;
    Activity activity = Activity::running;
    const Header* object = nullptr;  // What it is blocked on or waits on.
    bool timed = false;              // That block or wait has a deadline.
    bool approximate = true;         // The thread ran during the dump, so this row may mix different moments.
    std::vector<Hold> holds;
    bool is_fiber = false;  // Then it has no os_id and no name.
  };

  // `thread` is blocked, with no deadline, on an object that `owner` holds.
  struct Link {
    std::uint64_t thread = 0;
    const Header* object = nullptr;
    std::uint64_t owner = 0;
  };

  // A cycle: each link's owner is the next link's thread. It starts at its lowest id.
  using Deadlock = std::vector<Link>;

  std::vector<Thread> threads;  // By id. A thread is known from its first lock, and a fiber from the start.
  std::vector<Deadlock> deadlocks;
};

// Both are safe while other threads run, but not in a signal handler. They never touch an object, and a cycle that they
// report is never a passing state: each of its threads stayed in one untimed block while the holds were read.
FASTLOCK_ENTRY ThreadDump thread_dump();
inline std::vector<ThreadDump::Deadlock> find_deadlocks() { return thread_dump().deadlocks; }

// The dump as lines of text, for people.
FASTLOCK_EXPORT std::string to_string(const ThreadDump& dump);

}  // namespace fastlock
