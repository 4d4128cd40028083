// Finds the barriers that a test's schedules run in the code that HotSpot has generated for locking.
#include "explorer/jcstress/lock_sites.hpp"

#include "explorer/diagnosis/laboratory.hpp"
#include "explorer/search/sampler.hpp"

namespace fastlock::explorer::jcstress {
namespace {

class LockSites {
 public:
  explicit LockSites(Laboratory& laboratory) : laboratory_(laboratory) {}

  void add_schedule() {
    std::map<ThreadId, std::vector<const Event*>> by_thread;
    for (const Event& event : laboratory_.log().events()) {
      const Runtime::Place* place = laboratory_.names().managed_place(event.site);
      if (place && place->is_generated && (event.kind == Event::Kind::fence || (is_access(event) && is_of_lock(event))))
        by_thread[event.thread].push_back(&event);
    }
    for (const auto& [thread, events] : by_thread) {
      for (std::size_t i = 0; i < events.size(); ++i) {
        if (const Event* access = access_served_by(events, i)) add(*events[i], *access, first_of_pair(events, i));
      }
    }
  }

  BarrierSites all() && {
    for (auto& [key, site] : found_) sites_.all.push_back(std::move(site));
    return std::move(sites_);
  }

 private:
  bool is_of_lock(const Event& access) const {
    return access.origin.label != 0 && !laboratory_.log().runtime()->label(access.origin.label).locked_object.empty();
  }

  // The nearest store to a lock, which tells locking from unlocking; or else the nearest load of one.
  static const Event* access_served_by(const std::vector<const Event*>& events, std::size_t index) {
    constexpr std::uint64_t farthest = 12;  // In instructions of the schedule.
    const auto distance = [&](const Event* other) {
      const auto [first, last] = std::minmax(other->site.step, events[index]->site.step);
      return last - first;
    };
    const Event* best = nullptr;
    for (const Event* other : std::span(events).subspan(index - std::min<std::size_t>(index, farthest))) {
      if (other->site.step > events[index]->site.step + farthest) break;
      if (!is_access(*other) || distance(other) > farthest) continue;
      if (!best || std::pair(!is_store(*other), distance(other)) < std::pair(!is_store(*best), distance(best)))
        best = other;
    }
    return best;
  }

  // The two halves of an LL/SC pair are one site, since either may supply an ordering that both have.
  Address first_of_pair(const std::vector<const Event*>& events, std::size_t index) {
    const bool is_second =
        index != 0 && laboratory_.instruction_at(events[index]->site.pc).operation == Operation::store_exclusive;
    return events[is_second ? index - 1 : index]->site.pc;
  }

  void add(const Event& event, const Event& access, Address first) {
    const Address pc = event.site.pc;
    const Instruction& instruction = laboratory_.instruction_at(pc);
    const std::string text = laboratory_.text_at(pc);
    const std::string name = instruction.operation == Operation::fence ? text : std::string(words(text).at(0));
    for (const Ordering ordering : orderings_of(instruction)) {
      if (ordering == Ordering::none) continue;
      sites_.instructions.emplace(pc, instruction);
      const auto [entry, is_new] = found_.try_emplace({first, ordering}, BarrierSite{"", 0, name, ordering});
      BarrierSite& site = entry->second;
      if (std::ranges::count(site.copies, Copy{pc}) == 0) {
        site.copies.push_back({pc});
        if (!is_new) site.instruction += " " + name;
      }
      if (is_new || (is_store(access) && named_by_store_.insert(entry->first).second))
        site.file = describe(event, access);
    }
  }

  // The interpreter's code serves every method.
  std::string describe(const Event& event, const Event& access) {
    const Names& names = laboratory_.names();
    const Runtime::Place& place = *names.managed_place(event.site);
    std::string_view deed =
        laboratory_.log().runtime()->takes_lock(access.origin.label, access.value) ? "lock" : "unlock";
    if (!is_store(access)) deed = "lock or unlock";
    if (place.bytecode != 0) return concat("the interpreter's ", deed);
    return concat(place.tier, "'s ", deed, " in ", names.site(event.site));
  }

  Laboratory& laboratory_;
  std::map<std::pair<Address, Ordering>, BarrierSite> found_;
  std::set<std::pair<Address, Ordering>> named_by_store_;
  BarrierSites sites_;
};

}  // namespace

BarrierSites find_lock_sites(const Launch& launch, const std::shared_ptr<const Snapshot>& snapshot,
                             const std::vector<Address>& contended, std::uint64_t seed) {
  constexpr std::uint64_t schedules = 200;
  Laboratory laboratory(launch, snapshot);
  laboratory.set_contended(contended);
  LockSites sites(laboratory);
  std::uint32_t points = 1;
  for (std::uint64_t schedule = 0; schedule < schedules; ++schedule) {
    RandomPolicy policy(mix(mix(seed) + schedule), points, true);
    points = laboratory.observe(policy).points + 1;
    sites.add_schedule();
  }
  return std::move(sites).all();
}

}  // namespace fastlock::explorer::jcstress
