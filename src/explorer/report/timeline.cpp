// Lays the events that matter out as a table, with a lane for each thread.
#include "explorer/report/timeline.hpp"

#include <algorithm>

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

class Timeline {
 public:
  Timeline(std::span<const Event* const> events, const std::set<std::size_t>& cited, const Names& names,
           Verdict verdict)
      : names_(names), verdict_(verdict) {
    has_source_ = std::ranges::any_of(events, [&](const Event* event) { return names.where(event->site).has_source; });
    for (std::size_t i = 0; i < events.size(); ++i) {
      if (cited.contains(i)) {
        cited_.push_back(events_.size());
      } else if (is_plumbing(*events[i]) || repeats(*events[i])) {
        continue;
      }
      events_.push_back(events[i]);
    }
  }

  std::string format() const {
    const std::set<std::size_t> chosen = selection();
    std::map<ThreadId, std::size_t> widths;
    for (const std::size_t index : chosen) {
      std::size_t& width = widths[events_[index]->thread];
      width = std::max({width, describe(*events_[index]).size(), main_lane.size()});
    }
    const auto row = [&](auto cell, const std::string& where) {
      std::string line = " ";
      for (const auto& [thread, width] : widths) line += concat(" ", padded(cell(thread), width), " |");
      return concat(line, " ", where, "\n");
    };
    std::string text =
        row([](ThreadId thread) { return thread == 0 ? std::string(main_lane) : thread_name(thread); }, "where");
    text += row([&](ThreadId thread) { return std::string(widths.at(thread), '-'); }, "-----");
    std::size_t next = 0;
    for (const std::size_t index : chosen) {
      if (index != next)
        text += row([](ThreadId) { return ":"; }, concat("(", count_of(index - next, "event"), " not shown)"));
      const Event& event = *events_[index];
      const Names::Where& where = names_.where(event.site);
      text += row([&](ThreadId thread) { return thread == event.thread ? describe(event) : ""; },
                  is_access(event) ? where.inner : where.outer);
      next = index + 1;
    }
    return text;
  }

 private:
  static constexpr std::string_view main_lane = "T0 (main)";

  // What the C library does for itself, such as counting threads, or using a word that has no name.
  bool is_plumbing(const Event& event) const {
    if (!has_source_ || (!is_access(event) && event.kind != Kind::fence)) return false;
    const Names::Where& where = names_.where(event.site);
    return where.in_library && (!where.has_source || event.kind == Kind::fence || !names_.is_global(event.address));
  }

  // Whether the same thread has just done the same thing, as in a spin.
  bool repeats(const Event& event) const {
    constexpr std::size_t window = 16;
    for (std::size_t i = events_.size(); i-- > events_.size() - std::min(events_.size(), window);) {
      const Event& earlier = *events_[i];
      if (is_store(earlier) && overlap(earlier, event) && earlier.value != event.value) return false;
      if (earlier.thread == event.thread && earlier.site.pc == event.site.pc && earlier.kind == event.kind) {
        return event.kind != Kind::note && earlier.address == event.address && earlier.value == event.value;
      }
    }
    return false;
  }

  // The cited events with their neighbours, and the last events of the schedule and of each thread.
  std::set<std::size_t> selection() const {
    constexpr std::size_t around = 3;
    constexpr std::size_t last_of_thread = 3;
    constexpr std::size_t most_threads = 6;
    const std::size_t last_of_all = cited_.empty() ? 30 : 12;
    std::set<std::size_t> chosen;
    for (const std::size_t index : cited_) {
      for (std::size_t i = index - std::min(index, around); i <= index + around && i < events_.size(); ++i)
        chosen.insert(i);
    }
    std::map<ThreadId, std::size_t> taken;
    for (std::size_t i = events_.size(); i-- > 0;) {
      const ThreadId thread = events_[i]->thread;
      if (taken.size() == most_threads && !taken.contains(thread)) continue;
      if (++taken[thread] <= last_of_thread || events_.size() - i <= last_of_all) chosen.insert(i);
    }
    // A gap of one event takes as much room as the event.
    for (const std::size_t index : std::set(chosen)) {
      if (index == 1 || (index > 1 && chosen.contains(index - 2))) chosen.insert(index - 1);
    }
    return chosen;
  }

  std::string describe(const Event& event) const {
    const std::string place = names_.address(event.address);
    if (event.kind == Kind::load)
      return concat("load ", place, " -> ", names_.value(event.value, event.size), marks(event));
    if (is_store(event))
      return concat(event.kind == Kind::update ? "update " : "store ", place, " = ",
                    names_.value(event.value, event.size), marks(event));
    if (event.kind == Kind::delay) return concat("load ", place, " is delayed");
    if (event.kind == Kind::end) return concat("** ", name_of(verdict_), " **");
    std::string text = event.text;
    if (event.address != 0) text.replace(text.find("{}"), 2, place);
    return text;
  }

  const Names& names_;
  Verdict verdict_;
  bool has_source_ = false;
  std::vector<const Event*> events_;
  std::vector<std::size_t> cited_;
};

}  // namespace

std::string format_timeline(std::span<const Event* const> events, const std::set<std::size_t>& cited,
                            const Names& names, Verdict verdict) {
  return Timeline(events, cited, names, verdict).format();
}

}  // namespace fastlock::explorer
