// What happened in one schedule, and where in the program.
#include "explorer/core/event_log.hpp"

#include <utility>

namespace fastlock::explorer {

EventLog::Place& EventLog::place(ThreadId thread) {
  if (places_.size() <= thread) places_.resize(thread + 1U);
  return places_[thread];
}

void EventLog::leave(Place& place) {
  place.calls.pop_back();
  place.site.frame = frames_[place.site.frame].parent;
}

void EventLog::step(ThreadId thread, Address pc) {
  Place& here = place(thread);
  if (std::exchange(here.entering, false)) {
    const auto [entry, added] = frame_numbers_.try_emplace({here.site.frame, here.site.pc}, frames_.size());
    if (added) frames_.push_back({here.site.frame, here.site.pc});
    here.site.frame = entry->second;
  } else if (!here.calls.empty() && here.calls.back().return_address == pc) {
    leave(here);
  }
  here.site.pc = pc;
}

void EventLog::call(ThreadId thread, Address return_address, Address stack) {
  Place& here = place(thread);
  // An exception or a longjmp leaves calls that never return.
  while (!here.calls.empty() && here.calls.back().stack <= stack) leave(here);
  here.calls.push_back({return_address, stack});
  here.entering = true;
}

void EventLog::add_at(Site site, Event event) {
  constexpr std::size_t most_events = 500'000;
  if (events_.size() == most_events) events_.pop_front();
  event.site = site;
  events_.push_back(std::move(event));
}

std::vector<Address> EventLog::backtrace(Site site) const {
  constexpr std::size_t deepest = 32;
  std::vector<Address> pcs{site.pc};
  for (auto frame = site.frame; frame != 0 && pcs.size() < deepest; frame = frames_[frame].parent)
    pcs.push_back(frames_[frame].call);
  return pcs;
}

}  // namespace fastlock::explorer
