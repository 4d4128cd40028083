// What happened in one schedule, and where in the program.
#include "explorer/core/event_log.hpp"

#include <utility>

namespace fastlock::explorer {

EventLog::Place& EventLog::place(ThreadId thread) {
  if (places_.size() <= thread) places_.resize(thread + 1U);
  return places_[thread];
}

void EventLog::enter(Place& place, const Frame& frame) {
  const auto [entry, added] = frame_numbers_.try_emplace(frame, frames_.size());
  if (added) frames_.push_back(frame);
  place.site.frame = entry->second;
}

void EventLog::leave(Place& place) {
  place.calls.pop_back();
  place.site.frame = frames_[place.site.frame].parent;
}

void EventLog::step(ThreadId thread, Address pc, std::uint64_t steps) {
  Place& here = place(thread);
  if (std::exchange(here.entering, false)) {
    enter(here, {here.site.frame, here.site.pc, 0, 0, pc});
  } else if (!here.calls.empty() && here.calls.back().return_address == pc && pc != 0) {
    leave(here);
  }
  Frame frame = frames_[here.site.frame];
  if (frame.entry == 0 && here.site.frame != 0 && (pc ^ here.site.pc) >= 4096 && image_of(pc) != image_of(frame.call)) {
    frame.entry = pc;
    enter(here, frame);
  }
  here.site.pc = pc;
  here.site.step = steps;
}

void EventLog::call(ThreadId thread, Address return_address, Address stack) {
  Place& here = place(thread);
  // An exception or a longjmp leaves calls that never return.
  while (!here.calls.empty() && here.calls.back().stack <= stack) leave(here);
  here.calls.push_back({return_address, stack});
  here.entering = true;
}

void EventLog::enter_handler(ThreadId thread, Address pc, Address stack, int signal) {
  step(thread, pc, site(thread).step);
  place(thread).calls.push_back({0, stack});
  enter(place(thread), {site(thread).frame, pc, signal});
}

void EventLog::leave_handler(ThreadId thread) {
  Place& here = place(thread);
  if (handled_signal(here.site) == 0) return;
  while (frames_[here.site.frame].signal == 0) leave(here);
  leave(here);
}

int EventLog::handled_signal(Site site) const {
  std::uint32_t frame = site.frame;
  while (frame != 0 && frames_[frame].signal == 0) frame = frames_[frame].parent;
  return frames_[frame].signal;
}

void EventLog::add_at(Site site, Event event) {
  constexpr std::size_t most_events = 500'000;
  was_cut_ = events_.size() == most_events;
  if (was_cut_) events_.pop_front();
  event.site = site;
  events_.push_back(std::move(event));
}

std::vector<EventLog::Caller> EventLog::backtrace(Site site) const {
  constexpr std::size_t deepest = 32;
  std::vector<Caller> callers{{site.pc, frames_[site.frame].entry, frames_[site.frame].callee}};
  for (auto frame = site.frame; frame != 0 && callers.size() < deepest; frame = frames_[frame].parent)
    callers.push_back(
        {frames_[frame].call, frames_[frames_[frame].parent].entry, frames_[frames_[frame].parent].callee});
  return callers;
}

}  // namespace fastlock::explorer
