// What happened in one schedule, and where in the program. Only a schedule that is to be shown keeps a log.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "explorer/core/basics.hpp"
#include "explorer/core/order.hpp"

namespace fastlock::explorer {

// An instruction, and the calls that led to it.
struct Site {
  Address pc = 0;
  std::uint32_t frame = 0;
  std::uint64_t step = 0;  // How many instructions the schedule had begun.
};

struct Event {
  enum class Kind {
    load,
    store,
    update,  // The store of an atomic update. Its load is the event before.
    commit,  // Store `serial` became visible to other threads.
    delay,   // A load that will run late.
    fence,
    note,
    waiting,   // At the end: the thread is blocked on `address`, which held `expected` then and holds `value` now.
    spinning,  // At the end: the thread can still run. `address` is the global variable that it read last.
    end,
  };

  Kind kind = Kind::note;
  ThreadId thread = 0;
  Address address = 0;
  unsigned size = 0;
  std::uint64_t value = 0;
  std::uint64_t expected = 0;
  Order order{};
  Position serial = 0;     // Names a store, or ties a late load to its delay.
  Position missed = 0;     // An earlier store of another thread that this access went ahead of.
  Position read_from = 0;  // The serial of the store that a load read.
  std::string text{};      // Of a note. "{}" stands for `address`.
  Site site{};
};

inline std::string thread_name(ThreadId thread) { return std::string("T").append(std::to_string(thread)); }
inline bool is_store(const Event& event) {
  return event.kind == Event::Kind::store || event.kind == Event::Kind::update;
}
inline bool is_access(const Event& event) { return is_store(event) || event.kind == Event::Kind::load; }
inline bool is_reordered(const Event& event) {
  return event.missed != 0 || (event.kind == Event::Kind::load && event.serial != 0);
}
inline bool overlap(const Event& a, const Event& b) {
  return a.address < b.address + b.size && b.address < a.address + a.size;
}

class EventLog {
 public:
  // Follows each thread through calls and returns. `stack` is read only for a call.
  void step(ThreadId thread, Address pc, std::uint64_t steps);
  void call(ThreadId thread, Address return_address, Address stack);

  // A signal's handler counts as called from `pc`, which it interrupted.
  void enter_handler(ThreadId thread, Address pc, Address stack, int signal);
  void leave_handler(ThreadId thread);
  void copy_calls(ThreadId parent, ThreadId child) {
    place(child);
    places_[child] = places_[parent];
  }
  int handled_signal(Site site) const;  // Of the innermost handler among its callers, or 0.

  // The program's and its libraries' own addresses.
  void add_image(Address begin, Address end) { images_[end] = begin; }
  bool is_global(Address address) const { return image_of(address) != 0; }
  void note_read(ThreadId thread, Address address) {
    if (is_global(address)) place(thread).last_global = address;
  }
  Address last_global(ThreadId thread) { return place(thread).last_global; }

  Site site(ThreadId thread) { return place(thread).site; }
  void add(const Event& event) { add_at(site(event.thread), event); }
  void add_at(Site site, Event event);

  void forget_events() {
    events_.clear();
    was_cut_ = false;
  }
  void forget_threads() { places_.clear(); }  // A Site from before stays valid.
  bool was_cut() const { return was_cut_; }   // Its oldest events made room for others.
  const std::deque<Event>& events() const { return events_; }
  struct Caller {
    Address pc;
    Address entry;   // Where its function's call first led into another image, or 0. That skips the caller's stub.
    Address callee;  // Where that call led. It is in another function if that has ended with a jump.
  };
  std::vector<Caller> backtrace(Site site) const;  // Innermost first.

 private:
  struct Frame {
    std::uint32_t parent;
    Address call;
    int signal;
    Address entry = 0;
    Address callee = 0;

    auto operator<=>(const Frame&) const = default;
  };
  struct Call {
    Address return_address;
    Address stack;
  };
  struct Place {
    Site site;
    std::vector<Call> calls;
    Address last_global = 0;
    bool entering = false;
  };

  Address image_of(Address address) const {
    const auto image = images_.upper_bound(address);
    return image != images_.end() && image->second <= address ? image->first : 0;
  }
  Place& place(ThreadId thread);
  void enter(Place& place, const Frame& frame);
  void leave(Place& place);

  std::deque<Event> events_;
  bool was_cut_ = false;
  std::vector<Place> places_;
  std::vector<Frame> frames_{{0, 0, 0}};
  std::map<Frame, std::uint32_t> frame_numbers_;
  std::map<Address, Address> images_;  // From the end of each to its start.
};

}  // namespace fastlock::explorer
