// Guesses, from a schedule's log, which changes to the program might end its failure.
#include "explorer/diagnosis/suspects.hpp"

#include <list>

#include "base/text.hpp"
#include "explorer/diagnosis/access_order.hpp"

namespace fastlock::explorer {
namespace {

using enum Remedy::Kind;

class Suspects {
 public:
  explicit Suspects(Laboratory& laboratory)
      : laboratory_(laboratory), names_(laboratory.names()), order_(laboratory.log()) {
    for (std::size_t i = 0; i < order_.accesses().size(); ++i) {
      by_thread_[at(i).thread].push_back(i);
      if (const auto source = source_of(i)) readers_[*source].push_back(i);
      has_source_ = has_source_ || names_.where(at(i).site).has_source;
    }
  }

  std::vector<Suspect> barriers() {
    constexpr std::size_t most_reorderings = 8;
    std::size_t seen = 0;
    const std::optional<Event>& misuse = laboratory_.log().misuse();
    if (const auto outliving = misuse ? order_.store_named(misuse->missed) : std::nullopt) {
      on_cycle_.assign(order_.accesses().size(), true);  // The free closes the cycle, and is no access.
      suspect_writer(*outliving, *outliving);
    }
    for (std::size_t i = order_.accesses().size(); i-- > 0 && seen < most_reorderings;) {
      if (!is_reordered(at(i))) continue;
      ++seen;
      on_cycle_ = order_.cycles_through(i);
      suspect_own_thread(i);
      if (const auto missed = order_.store_named(at(i).missed)) suspect_writer(*missed, i);
    }
    return sorted();
  }

  std::vector<Suspect> windows() {
    for (const auto& [thread, all] : by_thread_) {
      std::vector<std::size_t> own;
      std::ranges::copy_if(all, std::back_inserter(own), [this](std::size_t i) { return is_subject(i); });
      for (std::size_t gap = 1; gap < own.size(); ++gap) {
        if (own[gap] != own[gap - 1] + 1) suspect_gap(own, gap);
      }
    }
    return sorted();
  }

 private:
  static constexpr std::size_t reach = 40;  // How many accesses of a thread may lie between the two of a pair.

  const Event& at(std::size_t index) const { return *order_.accesses()[index]; }
  bool is_subject(std::size_t i) const {
    return !at(i).order.kernel && !(has_source_ && names_.where(at(i).site).in_library) &&
           !names_.is_bookkeeping(at(i));
  }

  std::optional<std::size_t> source_of(std::size_t load) const {
    const auto store = is_store(at(load)) ? std::nullopt : order_.store_named(at(load).read_from);
    return store && at(*store).thread != at(load).thread ? store : std::nullopt;
  }

  CodePlace place_of(std::size_t i) const {
    const Names::Where& where = names_.where(at(i).site);
    const Runtime::Place* managed = names_.managed_place(at(i).site);
    return {at(i).site.pc, where.in_library || where.pc == at(i).site.pc ? 0 : where.pc,
            managed ? managed->bytecode : 0};
  }

  // Accesses with the same answer are copies of one in the source.
  std::string line_of(std::size_t i) const {
    const Names::Where& where = names_.where(at(i).site);
    const std::string kind = concat(" ", is_store(at(i)), at(i).size);
    return where.in_library ? hex(at(i).site.pc) + kind : concat(where.source.file, ":", where.source.line, kind);
  }

  Operation operation_of(std::size_t i) const { return laboratory_.instruction_at(at(i).site.pc).operation; }
  bool is_atomic(std::size_t i) const {
    const Operation operation = operation_of(i);
    return at(i).order.locked || (operation != Operation::ordinary && operation != Operation::swap_as_store);
  }

  std::string instruction_of(std::size_t i) const {
    const std::string words = laboratory_.text_at(at(i).site.pc).substr(0, 9) + " " + names_.where(at(i).site).helper;
    if (contains(words, "cas") || contains(words, "cmpxchg") || contains(words, "compare")) return "compare-and-swap";
    if (!is_atomic(i)) return is_store(at(i)) ? "store" : "load";
    return contains(words, "swp") || contains(words, "swap") || contains(words, "xch") ? "exchange" : "atomic update";
  }
  std::string phrase(std::size_t i) const { return concat("the ", instruction_of(i), " in ", names_.site(at(i).site)); }

  std::string advice(Remedy::Kind kind, std::size_t first, std::size_t second) const {
    if (kind == acquire) return concat("Make ", phrase(first), " an acquire.");
    if (kind == release) return concat("Make ", phrase(second), " a release.");
    if (kind == fence) return concat("Put one between ", phrase(first), " and ", phrase(second), ".");
    if (kind == lock)
      return concat("Make the update in ", names_.site(at(first).site), " atomic: it has no lock prefix.");
    return concat("Let no thread come between ", phrase(first), " and ", phrase(second), ".");
  }

  void add(Remedy::Kind kind, std::size_t first, std::size_t second, std::size_t witness, int likelihood) {
    const std::size_t changed = kind == acquire ? first : second;
    if (at(changed).order.kernel || names_.is_bookkeeping(at(changed)) || names_.where(at(changed).site).is_aside)
      return;
    Change change{kind, {place_of(changed)}};
    if (kind == window) change.openings = {place_of(first)};
    const auto known = std::ranges::find_if(all_, [&](const Suspect& other) {
      return other.change.kind == kind && other.change.places == change.places &&
             other.change.openings == change.openings;
    });
    if (known != all_.end() && known->likelihood >= likelihood) return;
    const std::string key = concat(static_cast<int>(kind), " ", line_of(changed), kind == window ? line_of(first) : "");
    Suspect suspect{{kind, id_of(at(first)), id_of(at(second)), id_of(at(witness)), advice(kind, first, second)},
                    change,
                    key,
                    likelihood};
    if (kind == window) {
      const std::vector<std::size_t>& own = by_thread_.at(at(first).thread);
      suspect.change.window_points = 4 + 2 * static_cast<std::size_t>(std::ranges::lower_bound(own, second) -
                                                                      std::ranges::lower_bound(own, first));
    }
    (known == all_.end() ? all_.emplace_back() : *known) = std::move(suspect);
  }

  // The accesses of the same thread that follow or precede one, nearest first.
  std::vector<std::size_t> neighbours(std::size_t i, bool later) const {
    const std::vector<std::size_t>& own = by_thread_.at(at(i).thread);
    const auto here = std::ranges::lower_bound(own, i);
    std::vector<std::size_t> found;
    if (later)
      std::copy_n(here + 1, std::min<std::size_t>(reach, static_cast<std::size_t>(own.end() - here - 1)),
                  std::back_inserter(found));
    if (!later)
      std::copy_n(std::make_reverse_iterator(here),
                  std::min<std::size_t>(reach, static_cast<std::size_t>(here - own.begin())),
                  std::back_inserter(found));
    return found;
  }

  // An access that synchronises is likelier to lack its half than one that only happens to lie in the way.
  int weight(std::size_t i, bool has_partner, bool partner_is_ordered) const {
    return (on_cycle_[i] ? 16 : 0) + (has_partner ? 8 : 0) + (partner_is_ordered ? 4 : 0) + (is_atomic(i) ? 2 : 0) +
           (is_subject(i) ? 1 : 0);
  }
  int weight_as_acquire(std::size_t load) const {
    const auto source = source_of(load);
    return weight(load, source && on_cycle_[*source], source && at(*source).order.release);
  }
  int weight_as_release(std::size_t store) const {
    bool is_read = false;
    bool is_acquired = false;
    for (const std::size_t load : readers_.contains(store) ? readers_.at(store) : std::vector<std::size_t>()) {
      is_read = is_read || on_cycle_[load];
      is_acquired = is_acquired || at(load).order.acquire;
    }
    return weight(store, is_read, is_acquired);
  }
  // A fence is the last resort. It helps where the store has been missed, and the load has missed another.
  int weight_as_fence(std::size_t store, std::size_t load) const {
    const bool is_missed = order_.is_reached_from_another_thread(store, on_cycle_);
    const bool has_missed = order_.leads_to_another_thread(load, on_cycle_);
    return (on_cycle_[store] && on_cycle_[load] ? 16 : 0) + (is_missed ? 3 : 0) + (has_missed ? 3 : 0) +
           (is_missed && has_missed ? 3 : 0) + (is_subject(store) && is_subject(load) ? 1 : -4);
  }

  void suspect_own_thread(std::size_t reordered) {
    const bool is_weak = !laboratory_.isa().rules.total_store_order;
    const Event& access = at(reordered);
    for (const std::size_t later : neighbours(reordered, true)) {
      if (!is_weak && at(later).site.step == access.site.step && is_store(at(later)))
        add(lock, reordered, later, reordered, 100);
      if (is_store(access) || access.serial == 0) continue;  // It is not a late load.
      add(acquire, reordered, later, reordered, weight(reordered, on_cycle_[later] && is_store(at(later)), false));
      if (is_store(at(later)) && !at(later).order.release)
        add(release, reordered, later, reordered, weight_as_release(later));
    }
    if (is_store(access)) return;
    for (const std::size_t earlier : neighbours(reordered, false)) {
      if (is_store(at(earlier))) add(fence, earlier, reordered, reordered, weight_as_fence(earlier, reordered));
      if (is_weak && !is_store(at(earlier)) && !at(earlier).order.acquire)
        add(acquire, earlier, reordered, reordered, weight_as_acquire(earlier));
    }
  }

  void suspect_writer(std::size_t missed, std::size_t reordered) {
    const bool is_weak = !laboratory_.isa().rules.total_store_order;
    for (const std::size_t later : neighbours(missed, true)) {
      if (!is_store(at(later))) add(fence, missed, later, reordered, weight_as_fence(missed, later));
      if (is_weak && is_store(at(later)) && !at(later).order.release)
        add(release, missed, later, reordered, weight_as_release(later));
    }
  }

  // The last access between two others that another thread made, and that conflicts with `own`.
  std::optional<std::size_t> conflict(std::size_t own, std::size_t first, std::size_t second) const {
    for (std::size_t i = second; --i > first;) {
      if (at(i).thread != at(own).thread && overlap(at(i), at(own)) && (is_store(at(i)) || is_store(at(own)))) return i;
    }
    return std::nullopt;
  }

  // Other threads ran between own[gap - 1] and own[gap]. Later gaps are likelier, being nearer the failure.
  void suspect_gap(const std::vector<std::size_t>& own, std::size_t gap) {
    constexpr std::size_t around = 5;
    for (std::size_t before = gap - std::min(gap, around); before < gap; ++before) {
      for (std::size_t after = gap; after < std::min(own.size(), gap + around); ++after) {
        const std::size_t first = own[before];
        const std::size_t second = own[after];
        // The CPU guards the window of a load-exclusive.
        if (operation_of(first) == Operation::load_exclusive && operation_of(second) == Operation::store_exclusive)
          continue;
        const auto against_first = conflict(first, own[gap - 1], own[gap]);
        const auto against_second = conflict(second, own[gap - 1], own[gap]);
        if (!against_first || !against_second) continue;
        const std::size_t intruder = is_store(at(*against_first)) ? *against_first : *against_second;
        const bool is_lost_update = overlap(at(first), at(second)) && !is_store(at(first)) && is_store(at(second));
        const int width = static_cast<int>(after - before);
        add(window, first, second, intruder, (is_lost_update ? 16 : 0) + (is_store(at(first)) ? 0 : 2) - width);
      }
    }
  }

  std::vector<Suspect> sorted() {
    all_.sort([](const Suspect& a, const Suspect& b) { return a.likelihood > b.likelihood; });  // It is stable.
    return {all_.begin(), all_.end()};
  }

  Laboratory& laboratory_;
  const Names& names_;
  AccessOrder order_;
  bool has_source_ = false;
  std::map<ThreadId, std::vector<std::size_t>> by_thread_;
  std::map<std::size_t, std::vector<std::size_t>> readers_;  // Of each store, in other threads.
  std::vector<bool> on_cycle_;
  std::list<Suspect> all_;
};

}  // namespace

std::vector<Suspect> suspected_barriers(Laboratory& laboratory) { return Suspects(laboratory).barriers(); }
std::vector<Suspect> suspected_windows(Laboratory& laboratory) { return Suspects(laboratory).windows(); }

}  // namespace fastlock::explorer
