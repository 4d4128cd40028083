// Finds the moment at which gdb's request to go on, forwards or backwards, comes to a stop.
//
// To leave a breakpoint, gdb lifts it and steps that thread alone. If the schedule runs other threads first, their hits
// would be lost. So the step is diverted: gdb is told that a harmless signal came. It then puts the breakpoint back,
// lets every thread run, and tries again when the thread is reported at the same place.
#include "explorer/debugger/navigator.hpp"

namespace fastlock::explorer::debugger {

Navigator::Navigator(Playback& playback)
    : playback_(playback),
      watch_stops_early_(playback.launch().program->isa->architecture != Architecture::x86_64),
      stop_{Stop::Reason::end, playback.end(), playback.failing_thread()} {
  playback.go_to(stop_.moment);
}

void Navigator::move(const Motion& motion) {
  std::optional<Address> lifted;
  if (motion.alone && stop_.reason != Stop::Reason::diversion && !breakpoints.contains(playback_.pc(motion.thread)))
    lifted = playback_.pc(motion.thread);
  if (!motion.backwards) diverted_.clear();
  stop_ = motion.backwards ? go_backwards(motion, lifted) : go_forwards(motion, lifted);
  playback_.go_to(stop_.moment);
}

Stop Navigator::go_forwards(const Motion& motion, const std::optional<Address>& lifted) {
  using enum Stop::Reason;
  std::optional<Moment> arrival;  // Just after the lone thread's last instruction.
  for (Moment moment = stop_.moment; moment < playback_.length(); ++moment) {
    const Playback::Step step = playback_.step_at(moment);
    if (motion.alone && step.thread != motion.thread) {
      if (lifted && !arrival && is_of_interest(step, *lifted)) return {diversion, stop_.moment, motion.thread};
      continue;
    }
    if (breakpoints.contains(step.pc)) return {breakpoint, earliest_at(step, moment, arrival), step.thread};
    if (moment == playback_.end()) break;
    if (const auto touched = touched_by(step))
      return {watchpoint, watch_stops_early_ ? moment : moment + 1, step.thread, *touched};
    if (motion.steps && step.thread == motion.thread) return {Stop::Reason::step, moment + 1, step.thread};
    if (motion.alone) arrival = moment + 1;
  }
  return {end, playback_.end(), motion.alone ? motion.thread : playback_.failing_thread()};
}

Stop Navigator::go_backwards(const Motion& motion, const std::optional<Address>& lifted) {
  using enum Stop::Reason;
  const bool follows_thread = motion.alone || motion.steps;
  const Moment first = follows_thread ? std::min(playback_.first_moment_of(motion.thread), stop_.moment) : 0;
  bool may_divert = lifted.has_value();
  const Address place_left = lifted.value_or(0);
  for (Moment moment = stop_.moment; moment-- > first;) {
    const Playback::Step step = playback_.step_at(moment);
    if (motion.alone && step.thread != motion.thread) {
      if (!may_divert || !is_of_interest(step, place_left)) continue;
      diverted_[motion.thread] = place_left;
      return {diversion, stop_.moment, motion.thread};
    }
    may_divert = false;
    if (const auto place = diverted_.extract(step.thread); place && breakpoints.contains(place.mapped()))
      return {breakpoint, moment + 1, step.thread};
    if (const auto touched = touched_by(step)) return undo_access(moment, step.thread, *touched, motion.thread);
    if (breakpoints.contains(step.pc)) return {breakpoint, moment, step.thread};
    if (motion.steps && step.thread == motion.thread) return {Stop::Reason::step, moment, step.thread};
  }
  return {beginning, first, follows_thread ? motion.thread : ThreadId{0}};
}

// On RISC-V gdb steps by a breakpoint. What the others have done since the thread came there is still to be seen.
Moment Navigator::earliest_at(const Playback::Step& step, Moment moment, const std::optional<Moment>& arrival) {
  if (!arrival) return moment;
  playback_.go_to(*arrival);
  return playback_.pc(step.thread) == step.pc ? *arrival : moment;
}

Stop Navigator::undo_access(Moment moment, ThreadId thread, const Watchpoint& touched, ThreadId viewer) {
  if (is_unseen(moment, thread, touched, viewer)) return {Stop::Reason::unseen_store, moment, thread, touched};
  return {Stop::Reason::watchpoint, watch_stops_early_ ? moment + 1 : moment, thread, touched};
}

std::optional<Watchpoint> Navigator::touched_by(const Playback::Step& step) const {
  for (const Watchpoint& watch : watchpoints) {
    for (const Playback::Touch& touch : step.touches) {
      if (watch.kind == (touch.writes ? Watchpoint::Kind::read : Watchpoint::Kind::write)) continue;
      const Address begin = std::max(watch.address, touch.address);
      const Address end = std::min(watch.address + watch.size, touch.address + touch.size);
      if (begin < end) return Watchpoint{watch.kind, begin, end - begin};
    }
  }
  return std::nullopt;
}

bool Navigator::is_of_interest(const Playback::Step& step, Address lifted) const {
  return step.pc == lifted || breakpoints.contains(step.pc) || touched_by(step);
}

bool Navigator::is_unseen(Moment store, ThreadId writer, const Watchpoint& touched, ThreadId viewer) {
  if (touched.kind != Watchpoint::Kind::write || writer == viewer) return false;
  const auto seen = [&](Moment moment, ThreadId thread) {
    playback_.go_to(moment);
    return playback_.machine().memory_seen_by(thread, touched.address, touched.size);
  };
  const std::string known = seen(stop_.moment, viewer);
  return seen(store, writer) == known && seen(store + 1, writer) != known;
}

}  // namespace fastlock::explorer::debugger
