// Lays the events that matter out as a table, with a lane for each thread.
#include "explorer/report/timeline.hpp"

#include <algorithm>
#include <utility>

#include "base/table.hpp"

namespace fastlock::explorer {
namespace {

using Kind = Event::Kind;

std::string marks(const Event& access) {
  const bool load = access.kind == Kind::load;
  std::string text;
  if (access.order.kernel) text += " (by the kernel)";
  if (access.order.locked) text += " (locked)";
  if (access.order.acquire && load) text += " (acquire)";
  if (access.order.release && !load) text += " (release)";
  if (load && access.serial != 0) text += " LATE";
  if (access.missed != 0) text += load ? " OLD" : " EARLY";
  return text;
}

// Picks the events that a failure depends on.
class Selection {
 public:
  Selection(const Story& story, const Names& names, Verdict verdict)
      : story_(story), names_(names), chosen_(story.cited) {
    has_source_ =
        std::ranges::any_of(story.events, [&](const Event* event) { return names.where(event->site).has_source; });
    const std::size_t failed_check =
        verdict == Verdict::abort || verdict == Verdict::crash ? last_step_before_failure() : story.events.size();
    for (std::size_t i = 0; i < story.events.size(); ++i) {
      const bool came_after = i > failed_check && i + 1 != story.events.size();
      if (story.cited.contains(i) || !(came_after || is_plumbing(event(i)) || repeats(event(i))))
        candidates_.push_back(i);
    }
    find_locations(verdict);
  }

  std::set<std::size_t> choose() {
    constexpr std::size_t short_story = 30;
    if (candidates_.size() <= short_story) return {candidates_.begin(), candidates_.end()};
    std::vector<std::size_t> related;
    std::ranges::copy_if(candidates_, std::back_inserter(related),
                         [this](std::size_t i) { return story_.cited.contains(i) || is_related(event(i)); });
    take_around_cited(candidates_, 1);
    take_around_cited(related, related.size() <= 2 * short_story ? related.size() : 4);
    const std::size_t latest = story_.cited.empty() ? short_story : 6;
    take_last(related, related.size() <= 2 * short_story ? related.size() : latest);
    take_last(candidates_, story_.cited.empty() ? 8 : 2);
    take_what_was_read();
    return chosen_;
  }

 private:
  const Event& event(std::size_t index) const { return *story_.events[index]; }

  // What the failing thread does after that is only its way of reporting it.
  std::size_t last_step_before_failure() const {
    const Event& end = *story_.events.back();
    const Names::Where& place = names_.where(end.site);
    for (std::size_t i = story_.events.size() - 1; i-- > 0 && place.has_source && place.in_library;) {
      if (event(i).thread == end.thread && names_.where(event(i).site).outer != place.outer) return i;
    }
    return story_.events.size();
  }

  // What a library does for itself, such as taking its locks.
  bool is_plumbing(const Event& event) const {
    if (has_source_ && event.kind != Kind::end && (names_.where(event.site).is_aside || names_.is_bookkeeping(event)))
      return true;
    if (!has_source_ || event.origin.label != 0 || (event.size == 0 && event.kind != Kind::fence)) return false;
    const auto is_same_word = [&](std::size_t i) { return overlap(this->event(i), event); };
    return names_.where(event.site).in_library && std::ranges::none_of(story_.cited, is_same_word);
  }

  // Whether the same thread has just done the same thing, as in a spin.
  bool repeats(const Event& event) const {
    constexpr std::size_t window = 16;
    for (std::size_t i = candidates_.size(); i-- > candidates_.size() - std::min(candidates_.size(), window);) {
      const Event& earlier = this->event(candidates_[i]);
      if (is_store(earlier) && overlap(earlier, event) && earlier.value != event.value) return false;
      if (earlier.thread == event.thread && earlier.site.pc == event.site.pc &&
          earlier.site.place == event.site.place && earlier.kind == event.kind &&
          (earlier.text == event.text || !names_.log().runtime()))
        return (event.kind != Kind::note || names_.log().runtime()) && earlier.address == event.address &&
               earlier.value == event.value;
    }
    return false;
  }

  // Those of the cause, those that threads wait on, and the last that each thread which matters has read.
  void find_locations(Verdict verdict) {
    for (const std::size_t i : story_.cited) locations_.insert(event(i).address);
    std::map<ThreadId, unsigned> loads_left{{story_.events.back()->thread, 2}};
    if (verdict == Verdict::deadlock || verdict == Verdict::livelock) {
      loads_left.clear();
      for (const Event* state : story_.last_states) {
        if (state->kind == Kind::waiting && state->address != 0) locations_.insert(state->address);
        loads_left[state->thread] = 2;
      }
    }
    for (std::size_t i = candidates_.size(); i-- > 0;) {
      const Event& load = event(candidates_[i]);
      if (load.kind != Kind::load || loads_left[load.thread] == 0) continue;
      --loads_left[load.thread];
      locations_.insert(load.address);
    }
  }

  // A note is a wait, a wake-up, a time-out, a signal or the like.
  bool is_related(const Event& event) const {
    if (event.kind == Kind::fence) return false;
    return event.missed != 0 || event.address == 0 || locations_.contains(event.address);
  }

  void take_around_cited(const std::vector<std::size_t>& from, std::size_t around) {
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (!story_.cited.contains(from[i])) continue;
      for (std::size_t near = i - std::min(i, around); near <= i + around && near < from.size(); ++near)
        chosen_.insert(from[near]);
    }
  }

  void take_last(const std::vector<std::size_t>& from, std::size_t count) {
    constexpr std::size_t most_threads = 6;
    std::set<ThreadId> threads;
    for (std::size_t i = from.size(); i-- > 0;) {
      const bool is_threads_last = threads.size() < most_threads && threads.insert(event(from[i]).thread).second;
      if (is_threads_last || from.size() - i <= count) chosen_.insert(from[i]);
    }
  }

  // However early it came.
  void take_what_was_read() {
    std::set<Position> sources;
    for (const std::size_t i : chosen_) {
      if (event(i).kind == Kind::load && locations_.contains(event(i).address)) sources.insert(event(i).read_from);
    }
    for (const std::size_t i : candidates_) {
      if (is_store(event(i)) && sources.contains(event(i).serial)) chosen_.insert(i);
    }
  }

  const Story& story_;
  const Names& names_;
  bool has_source_ = false;
  std::vector<std::size_t> candidates_;
  std::set<Address> locations_;
  std::set<std::size_t> chosen_;
};

std::string describe(const Event& event, const Names& names, Verdict verdict) {
  const std::string place = names.memory(event);
  if (event.kind == Kind::load) return concat("load ", place, " -> ", names.value(event, event.value), marks(event));
  if (is_store(event))
    return concat(event.kind == Kind::update ? "update " : "store ", place, " = ", names.value(event, event.value),
                  marks(event));
  if (event.kind == Kind::delay) return concat("load ", place, " is delayed");
  if (event.kind == Kind::end) return concat("** ", name_of(verdict), " **");
  std::string text = event.text;
  if (event.address != 0) text.replace(text.find("{}"), 2, place);
  return text;
}

}  // namespace

std::vector<Row> timeline_rows(const Story& story, const Names& names, Verdict verdict) {
  const std::set<std::size_t> chosen = Selection(story, names, verdict).choose();
  std::map<Position, std::size_t> stores;
  std::vector<Row> rows;
  for (const Event* event : story.events) {
    const Names::Where& where = names.where(event->site);
    if (is_store(*event)) stores[event->serial] = rows.size();
    rows.push_back({event->thread, describe(*event, names, verdict), is_access(*event) ? where.inner : where.outer,
                    where.source, chosen.contains(rows.size()), story.cited.contains(rows.size())});
    if (stores.contains(event->missed)) rows.back().missed = stores.at(event->missed);
  }
  // A hang is no one thread's doing.
  if (verdict == Verdict::deadlock || verdict == Verdict::livelock) {
    const bool is_aside = names.where(story.events.back()->site).is_aside && !story.last_states.empty();
    rows.back() = {is_aside ? story.last_states.back()->thread : rows.back().thread, rows.back().text, "", {}, true};
  }
  return rows;
}

std::string format_timeline(std::span<const Row> rows, bool in_full) {
  constexpr std::string_view main_lane = "T0 (main)";
  std::map<ThreadId, std::size_t> widths;
  for (const Row& row : rows) {
    if (row.shown || in_full) widths[row.thread] = std::max({widths[row.thread], row.text.size(), main_lane.size()});
  }
  const auto line = [&](char margin, auto cell, const std::string& where) {
    std::string text(1, margin);
    for (const auto& [thread, width] : widths) text += concat(" ", padded(cell(thread), width), " |");
    return concat(text, where.empty() ? "" : " ", where, "\n");
  };
  std::string text =
      line(' ', [&](ThreadId thread) { return thread == 0 ? std::string(main_lane) : thread_name(thread); }, "where");
  text += line(' ', [&](ThreadId thread) { return std::string(widths.at(thread), '-'); }, "-----");
  constexpr std::size_t long_gap = 20;
  std::size_t gap = 0;
  std::size_t hidden = 0;
  for (const Row& row : rows) {
    if (!row.shown && !in_full) {
      ++gap;
      continue;
    }
    if (gap >= long_gap) text += line(':', [](ThreadId) { return ""; }, concat("(", gap, " events)"));
    text += line(
        gap != 0 && gap < long_gap ? ':' : ' ', [&](ThreadId thread) { return thread == row.thread ? row.text : ""; },
        row.where);
    hidden += std::exchange(gap, 0);
  }
  if (hidden != 0)
    text += concat("The colons mark ", count_of(hidden, "event"), " not shown. fastlock replay --full shows them.\n");
  return text;
}

}  // namespace fastlock::explorer
