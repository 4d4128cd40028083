// Finds the moment at which gdb's request to go on, forwards or backwards, comes to a stop.
#pragma once

#include <set>

#include "explorer/debugger/playback.hpp"

namespace fastlock::explorer::debugger {

struct Watchpoint {
  enum class Kind { write, read, access } kind;
  Address address;
  std::uint64_t size;

  auto operator<=>(const Watchpoint&) const = default;
};

// Every thread runs as the schedule says, whatever this asks for.
struct Motion {
  ThreadId thread = 0;
  bool backwards = false;
  bool steps = false;  // It ends after one instruction of the thread.
  bool alone = false;  // gdb thinks that the others stand still, and must hear nothing of them.
};

struct Stop {
  enum class Reason {
    step,
    breakpoint,
    watchpoint,
    unseen_store,  // To watched memory. gdb would pass it by, because it leaves the value that gdb knows.
    diversion,     // Nothing has moved, because another thread has something to report first.
    beginning,
    end,
  };

  Reason reason;
  Moment moment;
  ThreadId thread;
  Watchpoint touched{};  // The part of the watchpoint that was touched.
};

class Navigator {
 public:
  explicit Navigator(Playback& playback);  // It starts at the failure.

  std::set<Address> breakpoints;
  std::set<Watchpoint> watchpoints;

  const Stop& stop() const { return stop_; }
  void move(const Motion& motion);  // Leaves the playback at the new stop.

 private:
  Stop go_forwards(const Motion& motion, const std::optional<Address>& lifted);
  Stop go_backwards(const Motion& motion, const std::optional<Address>& lifted);
  Moment earliest_at(const Playback::Step& step, Moment moment, const std::optional<Moment>& arrival);
  Stop undo_access(Moment moment, ThreadId thread, const Watchpoint& touched, ThreadId viewer);
  std::optional<Watchpoint> touched_by(const Playback::Step& step) const;
  bool is_of_interest(const Playback::Step& step, Address lifted) const;
  bool is_unseen(Moment store, ThreadId writer, const Watchpoint& touched, ThreadId viewer);

  Playback& playback_;
  bool watch_stops_early_;  // gdb expects to hear of an access before it is made, and then steps the instruction.
  Stop stop_;
  std::map<ThreadId, Address> diverted_;  // Going backwards, gdb waits for these threads to return to these places.
};

}  // namespace fastlock::explorer::debugger
