// What happened in one schedule, and where in the program.
#include "explorer/core/event_log.hpp"

#include <algorithm>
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
  place.jumps.clear();
  place.site.frame = frames_[place.site.frame].parent;
}

void EventLog::step(ThreadId thread, Address pc, std::uint64_t steps) {
  Place& here = place(thread);
  constexpr std::size_t most_jumps = 8;
  constexpr Address longest_instruction = 15;
  if (pc - here.site.pc > longest_instruction) {
    if (here.jumps.size() == most_jumps) here.jumps.erase(here.jumps.begin());
    here.jumps.push_back(here.site.pc);
  }
  here.site.jumps = 0;
  if (std::exchange(here.entering, false)) {
    here.jumps.clear();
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
  if (runtime_) here.site.place = runtime_->follow(thread, pc);
}

void EventLog::keep_jumps(ThreadId thread) {
  const auto [entry, added] = jump_numbers_.try_emplace(place(thread).jumps, jump_lists_.size());
  if (added) jump_lists_.push_back(entry->first);
  place(thread).site.jumps = entry->second;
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
  was_cut_ = events_.size() >= most_events;
  if (was_cut_) {
    events_.pop_front();
    ++forgotten_;
  }
  event.site = site;
  if (event.address != 0 && !place(event.thread).is_child) event.origin = origin_of(event.address);
  if (event.size == 8) event.value_origin = origin_of(event.value);
  if (runtime_ && event.address != 0) {
    const Runtime::Labels labels = runtime_->label_access(event.address, event.size, event.value);
    event.origin.label = labels.of_address;
    event.value_origin.label = labels.of_value;
  }
  events_.push_back(std::move(event));
}

void EventLog::forget_events() {
  forgotten_ += events_.size();
  events_.clear();
  was_cut_ = false;
  memory_.want_pointers_anew();
}

void EventLog::forget_threads() {
  places_.clear();
  memory_ = {};
  misuse_.reset();
  if (runtime_) runtime_->forget_run();
}

void EventLog::add_region(MemoryLog::Region::Kind kind, ThreadId thread, Address begin, Address end) {
  memory_.add({kind, begin, end, {thread, site(thread)}});
}

void EventLog::add_block(ThreadId thread, Address begin, std::uint64_t size, Site site) {
  memory_.add({MemoryLog::Region::Kind::block, begin, begin + size, {thread, site, forgotten_ + events_.size()}});
}

void EventLog::free_block(ThreadId thread, Address begin, std::uint64_t size, Site site) {
  // The log may have begun after start-up.
  if (memory_[memory_.find(begin)].kind != MemoryLog::Region::Kind::block) add_block(thread, begin, size, {});
  memory_[memory_.find(begin)].freed = {thread, site, forgotten_ + events_.size()};
}

Origin EventLog::origin_of(Address address) const {
  Origin origin{memory_.find(address)};
  const MemoryLog::Region& region = memory_[origin.region];
  if (region.kind != MemoryLog::Region::Kind::stack || region.made.thread >= places_.size()) return origin;
  const Place& owner = places_[region.made.thread];
  const auto end = owner.calls.end() - (owner.entering ? 1 : 0);
  const auto callee = std::find_if(owner.calls.begin(), end, [&](const Call& call) { return call.stack <= address; });
  // A handler's frame has no known address, and the thread may be on another stack.
  if (callee == owner.calls.begin() || callee[-1].return_address == 0 || callee[-1].stack > region.end ||
      (callee != end && callee->return_address == 0))
    return origin;
  origin.frame = callee[-1].stack;
  origin.pc = callee == end ? owner.site.pc : callee->return_address - 1;
  return origin;
}

Address EventLog::frame_address(ThreadId thread) {
  const Place& here = place(thread);
  return here.calls.empty() || here.entering || here.calls.back().return_address == 0 ? 0 : here.calls.back().stack;
}

void EventLog::add_misuse(const Event& note) {
  const std::uint32_t number = memory_.find(note.address);
  const MemoryLog::Region& block = memory_[number];
  const auto insert = [&](const MemoryLog::Deed& deed, const char* text) {
    const auto index = static_cast<std::ptrdiff_t>(deed.events_before - std::min(deed.events_before, forgotten_));
    events_.insert(events_.begin() + index, {.thread = deed.thread,
                                             .address = block.begin,
                                             .text = text,
                                             .site = deed.site,
                                             .origin = {number},
                                             .is_of_block = true});
  };
  if (block.freed.thread != nobody) {
    insert(block.freed, "frees {}");
    insert(block.made, "allocates {}");
  }
  add(note);
  misuse_ = events_.back();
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
