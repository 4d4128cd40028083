// Puts the cause of a failure into words.
#include "explorer/report/cause.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "explorer/report/freed_block.hpp"

namespace fastlock::explorer {
namespace {

class CauseWriter {
 public:
  CauseWriter(std::span<const Event* const> events, std::span<const Event* const> last_states, const Names& names,
              const Outcome& outcome, const Diagnosis& diagnosis)
      : events_(events), last_states_(last_states), names_(names), outcome_(outcome), diagnosis_(diagnosis) {}

  Cause write() {
    const std::optional<FreedBlock> freed = find_freed_block(events_, names_.log());
    if (freed)
      cause_.cited = {freed->misuse, freed->free.value_or(freed->misuse), freed->allocation.value_or(freed->misuse)};
    if (!outcome_.started_threads) return std::move(cause_);
    const std::optional<Remedy>& remedy = diagnosis_.remedy;
    const bool is_weak = count(reorders) != 0;
    Strings lines;
    if (is_weak && remedy) {
      lines = missing_order(*remedy);
    } else if (is_weak) {
      lines = {
          "not established. No barrier that was tried made this schedule pass. The timeline marks its reorderings."};
    } else if (freed && freed->free) {
      lines = use_of_freed(*freed, *freed->free);
      if (remedy && diagnosis_.clean_search != 0) add(lines, open_window(*remedy));
    } else {
      lines = hang();
      const bool is_hang = outcome_.ending.verdict == Verdict::deadlock || outcome_.ending.verdict == Verdict::livelock;
      if (remedy && (!is_hang || diagnosis_.clean_search != 0)) add(lines, open_window(*remedy));
    }
    if (lines.empty()) lines = {unexplained()};
    cause_.text = concat("Cause: ", join(lines, "\n  "), "\n", verdict_on_memory(), size_of_schedule());
    return std::move(cause_);
  }

 private:
  static void add(Strings& lines, const Strings& more) { lines.insert(lines.end(), more.begin(), more.end()); }
  const Event& event(std::size_t index) const { return *events_[index]; }

  template <typename Match>
  std::optional<std::size_t> last(Match matches) const {
    for (std::size_t i = events_.size(); i-- > 0;) {
      if (matches(event(i))) return i;
    }
    return std::nullopt;
  }
  std::size_t index_of(const AccessId& id) const {
    const auto found =
        last([&](const Event& e) { return e.size != 0 && e.kind != Event::Kind::delay && id_of(e) == id; });
    if (!found) throw Error("the schedule did not repeat while its cause was being found");
    return *found;
  }

  template <typename Match>
  std::uint64_t count(Match matches) const {
    return static_cast<std::uint64_t>(std::ranges::count_if(outcome_.choices, matches, &Choice::kind));
  }

  // The event then shows in the timeline.
  std::string cite(std::size_t index) {
    if (cause_.cited.insert(index).second) cause_.with_stack.push_back(index);
    return describe_access(event(index), names_);
  }

  void blame(std::size_t index) {
    const Names::Where& where = names_.where(event(index).site);
    cause_.blamed.push_back(where.in_library ? where.inner : concat(where.source.file, ":", where.source.line));
  }

  std::string reordering(std::size_t index) {
    const Event& e = event(index);
    const std::string value = names_.value(e, e.value);
    if (const auto& misuse = names_.log().misuse(); misuse && is_store(e) && misuse->missed == e.serial)
      return concat(cite(index), " was not yet visible when ", thread_name(misuse->thread), " freed the block.");
    if (e.missed == 0) {
      const auto source = last([&](const Event& store) { return is_store(store) && store.serial == e.read_from; });
      return concat(cite(index), " ran late, and read ", value, source ? " from " + cite(*source) : "", ".");
    }
    const std::string own = cite(index);
    const auto store = last([&](const Event& other) { return is_store(other) && other.serial == e.missed; });
    const std::string missed = store ? cite(*store) : "an earlier store of another thread";
    if (e.kind == Event::Kind::load) return concat(own, " read the old value ", value, ": it missed ", missed, ".");
    return concat(own, " went ahead of ", missed, ", which ran earlier but was not yet visible.");
  }

  Strings missing_order(const Remedy& remedy) {
    using enum Remedy::Kind;
    constexpr std::array<std::string_view, 4> titles{"a missing acquire", "a missing release", "a missing full fence",
                                                     "an update that is not atomic"};
    const std::size_t first = index_of(remedy.first);
    const std::size_t second = index_of(remedy.second);
    const std::size_t witness = index_of(remedy.witness);
    const std::size_t changed = remedy.kind == acquire ? first : second;
    if (remedy.kind == fence) blame(first);
    blame(changed);

    Strings lines{concat(titles.at(static_cast<std::size_t>(remedy.kind)), ". ", remedy.advice)};
    // A wrapper's own line says little without its callers.
    const Strings stack = split_lines(names_.stack(event(changed).site));
    const std::string& own = names_.site(event(changed).site);
    const auto here = std::ranges::find_if(stack, [&](const std::string& line) { return own.ends_with(trim(line)); });
    for (std::ptrdiff_t up = 1; up <= 6 && up < stack.end() - here; ++up)
      lines.push_back(concat("  called from ", trim(here[up])));
    lines.push_back(reordering(witness));
    if (remedy.kind != lock && witness == second) {
      lines.push_back(concat("Nothing kept it after ", cite(first), "."));
    } else if (remedy.kind != lock) {
      lines.push_back(
          concat("That ", is_store(event(first)) ? "store" : "load", " was overtaken by ", cite(second), "."));
    }
    add(lines, evidence("With that change"));
    return lines;
  }

  Strings use_of_freed(const FreedBlock& freed, std::size_t free_index) {
    const Event& misuse = event(freed.misuse);
    const Event& free = event(free_index);
    for (const Event* each : {&free, &misuse}) {
      const Names::Where& where = names_.where(each->site);
      cause_.blamed.push_back(where.has_source ? concat(where.source.file, ":", where.source.line) : where.inner);
    }
    Strings lines{
        concat(thread_name(free.thread), " freed ", names_.memory(free), " in ", names_.where(free.site).outer, ","),
        concat("and then ", thread_name(misuse.thread), misuse.is_of_block ? " freed " : " used ",
               names_.memory(misuse), misuse.is_of_block ? " again" : "", " in ", names_.where(misuse.site).outer,
               ".")};
    if (freed.pointer && misuse.thread != free.thread)
      lines.push_back(concat(cite(*freed.pointer), " had given it the block's address, ",
                             *freed.pointer < free_index ? "before" : "after", " the free."));
    return lines;
  }

  Strings open_window(const Remedy& remedy) {
    const std::size_t first = index_of(remedy.first);
    const std::size_t second = index_of(remedy.second);
    const std::size_t intruder = index_of(remedy.witness);
    blame(first);
    blame(second);
    const bool overwrites = event(second).kind == Event::Kind::store && is_store(event(intruder)) &&
                            overlap(event(second), event(intruder));
    const std::string between = concat(cite(intruder), " came between");
    Strings lines{between, concat("  ", cite(first), " and"),
                  concat("  ", cite(second), overwrites ? ", which overwrote it." : ".")};
    add(lines, evidence("With no switch between those two,"));
    return lines;
  }

  bool is_evidence(std::uint64_t schedules) const {
    return diagnosis_.found_in != 0 && schedules / evidence_factor >= diagnosis_.found_in;
  }

  Strings evidence(std::string_view change) const {
    const std::string search = concat("a search of ", count_of(diagnosis_.clean_search, "more schedule"));
    const char* doubt = is_evidence(diagnosis_.clean_search) ? "." : ", though that may be too few to tell.";
    if (diagnosis_.clean_search == 0 && !diagnosis_.another_fails)
      return {concat(change, " this schedule passes, but no other ran to its end.")};
    if (diagnosis_.clean_search == 0)
      return {concat(change, " this schedule passes, but another still fails, so that is not the whole fault.")};
    if (diagnosis_.more_advice.empty()) return {concat(change, " this schedule passes, and so does ", search, doubt)};
    Strings lines{concat(change, " this schedule passes. Others need more:")};
    for (const std::string& advice : diagnosis_.more_advice) lines.push_back("  " + advice);
    lines.push_back(concat("With all of these, ", search, " passes", doubt));
    return lines;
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

  static bool has_cycle(const std::map<ThreadId, ThreadId>& waits_for) {
    return std::ranges::any_of(waits_for, [&](const auto& wait) {
      auto next = waits_for.find(wait.second);
      for (std::size_t i = 0; i < waits_for.size() && next != waits_for.end(); ++i) next = waits_for.find(next->second);
      return next != waits_for.end();
    });
  }

  std::string object_locked_by(const Event& access) const {
    return access.origin.label == 0 ? "" : names_.log().runtime()->label(access.origin.label).locked_object;
  }

  // A VM parks each thread on a word of its own. So this goes by the lock that each has used last, and names its holder
  // only if that thread's last use of it was a fast path's locking.
  Strings held_monitors() {
    Strings lines;
    for (const Event* wait : last_states_) {
      const auto own = last([&](const Event& e) { return e.thread == wait->thread && !object_locked_by(e).empty(); });
      if (!own) continue;
      const std::string object = object_locked_by(event(*own));
      for (const Event* other : last_states_) {
        const auto use =
            last([&](const Event& e) { return e.thread == other->thread && object_locked_by(e) == object; });
        if (other == wait || !use || !names_.log().runtime()->takes_lock(event(*use).origin.label, event(*use).value) ||
            !is_store(event(*use)) || names_.where(event(*use).site).in_library)
          continue;
        cause_.cited.insert(*use);
        blame(*use);
        lines.push_back(concat(thread_name(wait->thread), " waits for ", printable(object), ", which ",
                               thread_name(other->thread), " locked in ", names_.site(event(*use).site), "."));
      }
    }
    return lines;
  }

  Strings hang() {
    constexpr std::size_t most_waits = 16;
    if (outcome_.ending.verdict != Verdict::deadlock) return {};
    if (names_.log().runtime()) return held_monitors();
    Strings lost;
    Strings held;
    std::map<ThreadId, ThreadId> waits_for;
    for (const Event* wait : last_states_.first(std::min(last_states_.size(), most_waits))) {
      if (wait->address == 0) continue;
      const bool changed = wait->value != wait->expected;
      const auto store = last_store(*wait, !changed);
      if (changed) {
        lost.push_back(concat(thread_name(wait->thread), " went to sleep when ", names_.memory(*wait), " was ",
                              names_.value(*wait, wait->expected), ", and nothing woke it after ",
                              store ? cite(*store) : "that changed", "."));
      } else if (store && !event(*store).order.kernel && event(*store).thread != wait->thread) {
        waits_for[wait->thread] = event(*store).thread;
        held.push_back(concat(thread_name(wait->thread), " waits for ", names_.memory(*wait),
                              ", which has not been zero since ", cite(*store), "."));
      }
    }
    // A word may change with no wake-up due, as a countdown does, so threads that wait for each other explain more.
    if (has_cycle(waits_for)) {
      add(held, lost);
      return held;
    }
    if (!lost.empty()) lost.front().insert(0, "a lost wake-up. ");
    add(lost, held);
    return lost;
  }

  std::string unexplained() const {
    const bool is_hang = outcome_.ending.verdict == Verdict::livelock || outcome_.ending.verdict == Verdict::deadlock;
    if (is_hang && names_.log().runtime()) return "not established. The stacks below show where each actor is stuck.";
    if (outcome_.ending.verdict == Verdict::livelock)
      return "each thread that can run keeps coming back to the same state.";
    if (outcome_.ending.verdict == Verdict::deadlock) return "no thread is left to wake the ones that wait.";
    if (outcome_.choices.empty() && outcome_.preemptions == 0)
      return "not established. It fails even when each thread runs until it blocks or ends.";
    return "not established. It depends on the order in which the threads ran, which the timeline shows.";
  }

  std::string verdict_on_memory() const {
    if (count(reorders) == 0)
      return "This failure does not need weak memory: it happens with every access in program order.\n";
    if (diagnosis_.remedy && diagnosis_.remedy->kind == Remedy::Kind::lock)
      return "This failure does not need weak memory: another store can come between that instruction's read and its "
             "write.\n";
    const std::string ordered = concat("it did not appear in ", count_of(diagnosis_.ordered_schedules, "schedule"),
                                       " with every access in program order");
    if (is_evidence(diagnosis_.ordered_schedules)) return concat("This failure needs weak memory: ", ordered, ".\n");
    return concat("Whether weak memory is to blame is not known: ", ordered, ", but that may be too few to tell.\n");
  }

  std::string size_of_schedule() const {
    // Threads that spin take turns until the livelock is proven, so their switches say nothing about the bug.
    const std::string switches =
        outcome_.ending.verdict == Verdict::livelock
            ? ""
            : count_of(outcome_.preemptions, "forced thread switch", "forced thread switches") + " and ";
    return concat("The schedule has ", switches, count_of(count(reorders), "reordering"), ".",
                  diagnosis_.shrinker_gave_up ? " The shrinker gave up, so some of those may not be needed.\n" : "\n");
  }

  std::span<const Event* const> events_;
  std::span<const Event* const> last_states_;
  const Names& names_;
  const Outcome& outcome_;
  const Diagnosis& diagnosis_;
  Cause cause_;
};

}  // namespace

std::string describe_access(const Event& access, const Names& names) {
  std::string what = access.kind == Event::Kind::note ? "store-exclusive to " : "load of ";
  if (is_store(access)) what = concat("store of ", names.value(access, access.value), " to ");
  return concat(thread_name(access.thread), "'s ", what, names.memory(access), " in ", names.site(access.site));
}

Cause cause_of(std::span<const Event* const> events, std::span<const Event* const> last_states, const Names& names,
               const Outcome& outcome, const Diagnosis& diagnosis) {
  return CauseWriter(events, last_states, names, outcome, diagnosis).write();
}

}  // namespace fastlock::explorer
