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

  std::vector<Row> rows(std::span<const Event* const> all, const std::set<std::size_t>& cited) const {
    std::set<const Event*> chosen;
    for (const std::size_t index : selection()) chosen.insert(events_[index]);
    std::map<Position, std::size_t> stores;
    std::vector<Row> rows;
    for (const Event* event : all) {
      const Names::Where& where = names_.where(event->site);
      if (is_store(*event)) stores[event->serial] = rows.size();
      rows.push_back({event->thread, describe(*event), is_access(*event) ? where.inner : where.outer, where.source,
                      chosen.contains(event), cited.contains(rows.size())});
      if (stores.contains(event->missed)) rows.back().missed = stores.at(event->missed);
    }
    return rows;
  }

 private:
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
    const std::string place = names_.memory(event);
    if (event.kind == Kind::load) return concat("load ", place, " -> ", names_.value(event, event.value), marks(event));
    if (is_store(event))
      return concat(event.kind == Kind::update ? "update " : "store ", place, " = ", names_.value(event, event.value),
                    marks(event));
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

std::vector<Row> timeline_rows(std::span<const Event* const> events, const std::set<std::size_t>& cited,
                               const Names& names, Verdict verdict) {
  return Timeline(events, cited, names, verdict).rows(events, cited);
}

std::string format_timeline(std::span<const Row> rows, bool in_full) {
  constexpr std::string_view main_lane = "T0 (main)";
  std::map<ThreadId, std::size_t> widths;
  for (const Row& row : rows) {
    if (row.shown || in_full) widths[row.thread] = std::max({widths[row.thread], row.text.size(), main_lane.size()});
  }
  const auto line = [&](auto cell, const std::string& where) {
    std::string text = " ";
    for (const auto& [thread, width] : widths) text += concat(" ", padded(cell(thread), width), " |");
    return concat(text, " ", where, "\n");
  };
  std::string text =
      line([&](ThreadId thread) { return thread == 0 ? std::string(main_lane) : thread_name(thread); }, "where");
  text += line([&](ThreadId thread) { return std::string(widths.at(thread), '-'); }, "-----");
  std::size_t hidden = 0;
  for (const Row& row : rows) {
    if (!row.shown && !in_full) {
      ++hidden;
      continue;
    }
    if (hidden != 0)
      text +=
          line([](ThreadId) { return ":"; }, concat("(", count_of(std::exchange(hidden, 0), "event"), " not shown)"));
    text += line([&](ThreadId thread) { return thread == row.thread ? row.text : ""; }, row.where);
  }
  return text;
}

}  // namespace fastlock::explorer
