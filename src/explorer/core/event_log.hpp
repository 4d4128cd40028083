// What happened in one schedule, and where in the program. Only a schedule that is to be shown keeps a log.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "explorer/core/basics.hpp"
#include "explorer/core/memory_log.hpp"
#include "explorer/core/order.hpp"
#include "explorer/core/runtime.hpp"

namespace fastlock::explorer {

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
  Origin origin{};  // Of `address`, and of `value` taken as one.
  Origin value_origin{};
  bool is_of_block = false;  // A note about a whole heap block: it is allocated or freed.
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
  void set_runtime(std::unique_ptr<Runtime> runtime) { runtime_ = std::move(runtime); }
  const Runtime* runtime() const { return runtime_.get(); }

  // Follows each thread through calls and returns. `stack` is read only for a call.
  void step(ThreadId thread, Address pc, std::uint64_t steps);
  void call(ThreadId thread, Address return_address, Address stack);

  // A signal's handler counts as called from `pc`, which it interrupted.
  void enter_handler(ThreadId thread, Address pc, Address stack, int signal);
  void leave_handler(ThreadId thread);
  void copy_calls(ThreadId parent, ThreadId child) {
    place(child);
    places_[child] = places_[parent];
    places_[child].is_child = true;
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
  Site exchange_site(ThreadId thread, Site site) { return std::exchange(place(thread).site, site); }
  bool is_at_entry(ThreadId thread) { return site(thread).pc == frames_[site(thread).frame].callee; }
  // For a function's first instruction. A call may have been made by a jump, which leaves no frame to show its line.
  void keep_jumps(ThreadId thread);
  const std::vector<Address>& jumps_to(Site site) const { return jump_lists_[site.jumps]; }  // Oldest first.
  void add(const Event& event) { add_at(site(event.thread), event); }
  void add_at(Site site, Event event);

  MemoryLog& memory() { return memory_; }
  const MemoryLog& memory() const { return memory_; }
  void add_region(MemoryLog::Region::Kind kind, ThreadId thread, Address begin, Address end);
  void add_block(ThreadId thread, Address begin, std::uint64_t size, Site site);
  void free_block(ThreadId thread, Address begin, std::uint64_t size, Site site);
  Origin origin_of(Address address) const;
  Address frame_address(ThreadId thread);  // The canonical one of its innermost call, or 0.

  // For the note that ends a schedule which used a freed block. It puts notes of that block's life among the events.
  // Its `missed` is the serial of another thread's access, if that is the one at fault.
  void add_misuse(const Event& note);
  const std::optional<Event>& misuse() const { return misuse_; }

  void forget_events();
  void forget_threads();                     // And their memory. A Site from before stays valid.
  bool was_cut() const { return was_cut_; }  // Its oldest events made room for others.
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
    std::vector<Address> jumps;  // Where the last few were made, since the last call or return.
    Address last_global = 0;
    bool entering = false;
    bool is_child = false;  // Of fork. Its memory is not the program's.
  };

  Address image_of(Address address) const {
    const auto image = images_.upper_bound(address);
    return image != images_.end() && image->second <= address ? image->first : 0;
  }
  Place& place(ThreadId thread);
  void enter(Place& place, const Frame& frame);
  void leave(Place& place);

  std::unique_ptr<Runtime> runtime_;
  std::deque<Event> events_;
  bool was_cut_ = false;
  std::uint64_t forgotten_ = 0;  // Events.
  MemoryLog memory_;
  std::optional<Event> misuse_;
  std::vector<Place> places_;
  std::vector<Frame> frames_{{0, 0, 0}};
  std::map<Frame, std::uint32_t> frame_numbers_;
  std::map<std::vector<Address>, std::uint32_t> jump_numbers_{{{}, 0}};
  std::deque<std::vector<Address>> jump_lists_{1};
  std::map<Address, Address> images_;  // From the end of each to its start.
};

}  // namespace fastlock::explorer
