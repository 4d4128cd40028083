// Tells a person why a schedule failed: its timeline, and the cause in a sentence.
#include "explorer/report/trace.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "explorer/kernel/signals/signals.hpp"
#include "explorer/report/names.hpp"
#include "explorer/report/timeline.hpp"

namespace fastlock::explorer {
namespace {

using Kind = Event::Kind;
constexpr std::size_t most_causes = 4;
constexpr std::size_t most_states = 16;
constexpr std::size_t search_window = 1000;  // Events.
constexpr std::size_t most_output_lines = 30;

bool is_reordered(const Event& event) { return event.missed != 0 || (event.kind == Kind::load && event.serial != 0); }

class Trace {
 public:
  Trace(std::span<const Module> modules, const EventLog& log, const Outcome& outcome)
      : names_(modules, log), outcome_(outcome) {
    for (const Event& event : log.events()) {
      if (event.kind == Kind::commit) {
        commit_order_.emplace(event.serial, commit_order_.size());
      } else if (event.kind == Kind::waiting || event.kind == Kind::spinning) {
        last_states_.push_back(&event);
      } else {
        if (is_store(event) || event.kind == Kind::delay) by_serial_[event.serial] = events_.size();
        events_.push_back(&event);
      }
    }
  }

  std::string ending() const {
    const Verdict verdict = outcome_.ending.verdict;
    if (verdict == Verdict::deadlock || verdict == Verdict::livelock || verdict == Verdict::exit)
      return outcome_.ending.what;
    return concat(outcome_.ending.what, ", in ", thread_name(outcome_.thread), " at ",
                  names_.where(events_.back()->site).outer);
  }

  Account account(std::uint64_t ordered_schedules) {
    // These come first, because the timeline shows the events that they cite.
    Account account{ending()};
    const std::string states = thread_states();
    if (is_failure(outcome_.ending.verdict)) account.cause = concat(causes(), verdict_on_memory(ordered_schedules));
    account.rows = timeline_rows(events_, cited_, names_, outcome_.ending.verdict);
    const std::string timeline = format_timeline(account.rows);
    account.details = concat(names_.legend(), output(), format_refusals(outcome_.reports), states);
    account.trace = concat(timeline, "\n", account.details, account.cause);
    return account;
  }

 private:
  const Event& event(std::size_t index) const { return *events_[index]; }

  std::optional<std::size_t> find(Position serial) const {
    const auto found = by_serial_.find(serial);
    return found == by_serial_.end() ? std::nullopt : std::optional(found->second);
  }

  // "T1's store of 1 to ready in publish (flag.c:9)". The event then shows in the timeline.
  std::string cite(std::size_t index) {
    cited_.insert(index);
    const Event& e = event(index);
    std::string what = e.kind == Kind::note ? "store-exclusive to " : "load of ";
    if (is_store(e)) what = concat("store of ", names_.value(e, e.value), " to ");
    return concat(thread_name(e.thread), "'s ", what, names_.memory(e), " in ", names_.site(e.site));
  }

  std::size_t commit_rank(const Event& store) const {
    const auto found = commit_order_.find(store.serial);
    return found == commit_order_.end() ? SIZE_MAX : found->second;
  }

  // A later store of the same thread that committed first, and that the thread of `reader` has read.
  std::optional<std::size_t> overtaker(std::size_t store, std::size_t reader) const {
    for (std::size_t later = std::min(reader, store + search_window); --later > store;) {
      const Event& e = event(later);
      if (!is_store(e) || e.thread != event(store).thread || commit_rank(e) >= commit_rank(event(store))) continue;
      for (std::size_t load = std::max(later + 1, reader - std::min(reader, search_window)); load < reader; ++load) {
        if (event(load).kind == Kind::load && event(load).thread == event(reader).thread && overlap(event(load), e))
          return later;
      }
    }
    return std::nullopt;
  }

  // An earlier load of the same thread that had already read a store made after the missed one, by the same writer.
  std::optional<std::size_t> overtaken_load(std::size_t store, std::size_t reader) const {
    const std::size_t first = std::max(store, reader - std::min(reader, search_window));
    for (std::size_t load = reader; --load > first;) {
      if (event(load).kind != Kind::load || event(load).thread != event(reader).thread) continue;
      for (std::size_t later = first + 1; later < load; ++later) {
        const Event& e = event(later);
        if (is_store(e) && e.thread == event(store).thread && overlap(e, event(load)) && e.value == event(load).value)
          return load;
      }
    }
    return std::nullopt;
  }

  // An x86 instruction such as `incl` with no lock prefix. Threads never switch inside an instruction, so the model
  // shows a store that comes between its load and its store as a missed store.
  bool is_split_update(std::size_t index) const {
    if (event(index).kind != Kind::load || index + 1 == events_.size()) return false;
    const Event& next = event(index + 1);
    return next.kind == Kind::store && next.thread == event(index).thread && next.site.pc == event(index).site.pc &&
           next.address == event(index).address;
  }

  bool only_split_updates() const {
    bool any = false;
    for (std::size_t i = 0; i < events_.size(); ++i) {
      if (!is_reordered(event(i))) continue;
      if (!is_split_update(i) && (i == 0 || !is_split_update(i - 1))) return false;
      any = true;
    }
    return any;
  }

  std::string explain_miss(std::size_t index) {
    const Event& e = event(index);
    const auto store = find(e.missed);
    const std::string missed = store ? cite(*store) : "an earlier store of another thread";
    std::string text =
        e.kind == Kind::load
            ? concat(cite(index), " read the old value ", names_.value(e, e.value), ": it missed ", missed, ".")
            : concat(cite(index), " went ahead of ", missed, ", which ran earlier but was not yet visible.");
    if (!store) return text;
    if (const auto later = overtaker(*store, index))
      return concat(text, "\n  That store was overtaken by ", cite(*later), ".");
    if (const auto load = overtaken_load(*store, index))
      return concat(text, "\n  Nothing kept it after ", cite(*load), ", which had seen a later store.");
    return text;
  }

  std::string explain_late_load(std::size_t index) {
    std::string text = concat(cite(index), " ran late, and read ", names_.value(event(index), event(index).value));
    const std::size_t issued = find(event(index).serial).value_or(index);
    cited_.insert(issued);
    std::string own;
    std::string other;
    for (std::size_t i = issued; i < index; ++i) {
      if (!is_access(event(i))) continue;
      if (event(i).thread == event(index).thread && own.empty()) own = cite(i);
      if (event(i).thread != event(index).thread && is_store(event(i)) && overlap(event(i), event(index)))
        other = cite(i);
    }
    if (!other.empty()) text += concat(" from ", other);
    return own.empty() ? text + "." : concat(text, ".\n  That load was overtaken by ", own, ".");
  }

  // The last store that came between a load and a later store of the same bytes by another thread.
  std::string explain_interleaving() {
    constexpr std::size_t window = 300;
    const std::size_t first = events_.size() - std::min(events_.size(), window);
    for (std::size_t store = events_.size(); store-- > first;) {
      if (event(store).kind != Kind::store || event(store).order.kernel) continue;
      std::optional<std::size_t> intruder;
      for (std::size_t i = store; i-- > first;) {
        if (!is_access(event(i)) || !overlap(event(i), event(store))) continue;
        if (event(i).thread != event(store).thread) {
          if (event(i).kind == Kind::store) intruder = i;
          continue;
        }
        if (event(i).kind != Kind::load || !intruder) break;
        return concat("Likely cause: ", cite(*intruder), " came between ", cite(i), " and ", cite(store),
                      ", which overwrote it.\n");
      }
    }
    return "";
  }

  std::string causes() {
    std::vector<std::size_t> reordered;
    for (std::size_t i = 0; i < events_.size(); ++i) {
      if (is_reordered(event(i))) reordered.push_back(i);
    }
    std::string text;
    const std::size_t skipped = reordered.size() - std::min(reordered.size(), most_causes);
    for (const std::size_t index : std::span(reordered).subspan(skipped)) {
      text += concat("Cause: ", event(index).missed != 0 ? explain_miss(index) : explain_late_load(index), "\n");
    }
    if (skipped != 0) text += concat("The schedule also has ", count_of(skipped, "earlier reordering"), ".\n");
    if (!text.empty() || !outcome_.started_threads) return text;
    const Verdict verdict = outcome_.ending.verdict;
    if (verdict == Verdict::deadlock) return explain_deadlock();
    if (verdict == Verdict::livelock) return "Cause: each thread that can run keeps coming back to the same state.\n";
    if (outcome_.choices.empty()) return "Cause: perhaps no race. It fails when the threads just run in turn.\n";
    text = explain_interleaving();
    return text.empty() ? "Cause: the order in which the threads ran, as the timeline shows.\n" : text;
  }

  std::string verdict_on_memory(std::uint64_t ordered_schedules) const {
    const auto count = [this](auto matches) {
      return static_cast<std::uint64_t>(
          std::ranges::count_if(outcome_.choices, [&](const Choice& choice) { return matches(choice.kind); }));
    };
    const std::uint64_t reorderings = count(reorders);
    const std::uint64_t switches = count([](ChoiceKind kind) { return kind == ChoiceKind::thread; });
    const std::string size =
        concat("The schedule has ", count_of(switches, "forced thread switch", "forced thread switches"), " and ",
               count_of(reorderings, "reordering"), ".\n");
    if (reorderings == 0)
      return concat("This failure does not need weak memory: it happens with every access in program order.\n", size);
    if (only_split_updates()) {
      return concat(
          "This failure does not need weak memory: that instruction reads and then writes with no lock prefix, so "
          "another store can come between.\n",
          size);
    }
    return concat("This failure needs weak memory: it did not appear in ", count_of(ordered_schedules, "schedule"),
                  " with every access in program order.\n", size);
  }

  // The last store to the word that a thread waits on, or the last one that raised it from zero.
  std::optional<std::size_t> last_store(const Event& wait, bool from_zero) const {
    std::optional<std::size_t> found;
    for (std::size_t i = events_.size(); i-- > 0;) {
      if (!is_store(event(i)) || event(i).address != wait.address) continue;
      if (!from_zero) return i;
      if (event(i).value == 0) break;
      found = i;
    }
    return found;
  }

  std::string explain_deadlock() {
    std::string lost;
    std::string held;
    for (const Event* wait : std::span(last_states_).first(std::min(last_states_.size(), most_states))) {
      if (wait->address == 0) continue;
      const bool changed = wait->value != wait->expected;
      const auto store = last_store(*wait, !changed);
      if (changed) {
        lost += concat("Cause: a lost wake-up. ", thread_name(wait->thread), " went to sleep when ",
                       names_.memory(*wait), " was ", names_.value(*wait, wait->expected),
                       ", and nothing woke it after ", store ? cite(*store) : "that changed", ".\n");
      } else if (store && !event(*store).order.kernel && event(*store).thread != wait->thread) {
        held += concat("Cause: ", thread_name(wait->thread), " waits for ", names_.memory(*wait),
                       ", which has not been zero since ", cite(*store), ".\n");
      }
    }
    return lost.empty() && held.empty() ? "Cause: no thread is left to wake the ones that wait.\n" : lost + held;
  }

  std::string last_state(const Event& state) const {
    const int signal = names_.handled_signal(state.site);
    const std::string site =
        concat(names_.where(state.site).outer, signal == 0 ? "" : concat(", in the handler of ", signal_name(signal)));
    if (state.kind == Kind::waiting)
      return state.address == 0 ? concat(state.text, " in ", site)
                                : concat("waits on ", names_.memory(state), " in ", site);
    if (outcome_.ending.verdict != Verdict::livelock) return "runs in " + site;
    return concat(
        "spins in ", site,
        names_.is_variable(state.address) ? "; the last variable that it read is " + names_.memory(state) : "");
  }

  std::string thread_states() {
    const Verdict verdict = outcome_.ending.verdict;
    if (verdict != Verdict::deadlock && verdict != Verdict::livelock && verdict != Verdict::limit) return "";
    std::ranges::sort(last_states_, [](const Event* a, const Event* b) { return a->thread < b->thread; });
    std::string text = "At the end:\n";
    for (const Event* state : std::span(last_states_).first(std::min(last_states_.size(), most_states))) {
      text += concat("  ", thread_name(state->thread), " ", last_state(*state), "\n");
    }
    if (last_states_.size() > most_states)
      text += concat("  and ", last_states_.size() - most_states, " more threads\n");
    return text + "\n";
  }

  std::string output() const {
    constexpr std::size_t longest_line = 300;
    if (trim(outcome_.output).empty()) return "";
    const std::vector<std::string_view> all = split(trim(outcome_.output), '\n');
    std::string text =
        all.size() > most_output_lines ? "The end of the program's output:\n" : "The program's output:\n";
    for (const std::string_view line : std::span(all).last(std::min(all.size(), most_output_lines)))
      text += concat("  ", printable(line.substr(0, longest_line)), "\n");
    return text + "\n";
  }

  Names names_;
  const Outcome& outcome_;
  std::vector<const Event*> events_;
  std::vector<const Event*> last_states_;
  std::map<Position, std::size_t> by_serial_;
  std::map<Position, std::size_t> commit_order_;
  std::set<std::size_t> cited_;
};

}  // namespace

Account account_of(std::span<const Module> modules, const EventLog& log, const Outcome& outcome,
                   std::uint64_t ordered_schedules) {
  return Trace(modules, log, outcome).account(ordered_schedules);
}

std::string format_refusals(const Reports& reports) {
  constexpr std::size_t most_shown = 10;
  std::string text;
  std::size_t count = 0;
  for (const std::string& name : reports.refused) {
    if (++count <= most_shown) text += concat("refused: ", printable(name), "\n");
  }
  if (count > most_shown) text += concat("refused: ", count - most_shown, " more\n");
  if (count != 0 && reports.refused.begin()->starts_with('/'))
    text +=
        "The program may read plain files in the sysroot, its own folder, the working directory and each --share "
        "DIR.\n";
  return text;
}

}  // namespace fastlock::explorer
