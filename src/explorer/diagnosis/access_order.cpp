// The order that a schedule's accesses would have to keep in order to see the same values with no reordering.
#include "explorer/diagnosis/access_order.hpp"

#include <algorithm>
#include <set>

#include "explorer/memory/address_space.hpp"

namespace fastlock::explorer {
namespace {

std::vector<bool> reached_from(std::size_t start, const std::vector<std::vector<std::size_t>>& links) {
  std::vector<bool> reached(links.size());
  for (std::vector<std::size_t> left{start}; !left.empty();) {
    const std::size_t next = left.back();
    left.pop_back();
    for (const std::size_t other : links[next]) {
      if (!reached[other]) left.push_back(other);
      reached[other] = true;
    }
  }
  return reached;
}

}  // namespace

AccessOrder::AccessOrder(const EventLog& log) {
  std::map<Position, std::size_t> commit_order;
  std::multimap<std::uint64_t, const Event*> by_step;
  for (const Event& event : log.events()) {
    if (event.kind == Event::Kind::commit) commit_order.emplace(event.serial, commit_order.size());
    if (is_access(event)) by_step.emplace(event.site.step, &event);
  }
  for (const auto& [step, access] : by_step) accesses_.push_back(access);
  after_.resize(accesses_.size());
  before_.resize(accesses_.size());
  std::map<ThreadId, std::size_t> latest;
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    const Event& access = *accesses_[i];
    if (latest.contains(access.thread)) link(latest.at(access.thread), i);
    latest[access.thread] = i;
    if (!is_store(access)) continue;
    stores_[access.serial] = i;
    commit_order.emplace(access.serial, commit_order.size());  // If it never committed.
  }
  link_by_memory(commit_order);
}

void AccessOrder::link(std::size_t from, std::size_t to) {
  after_[from].push_back(to);
  before_[to].push_back(from);
}

void AccessOrder::link_by_memory(const std::map<Position, std::size_t>& commit_order) {
  std::map<Address, std::map<std::size_t, std::size_t>> stores_by_cell;  // Each cell's, from 1 as they committed.
  for (const auto& [serial, store] : stores_)
    stores_by_cell[cell_of(accesses_[store]->address)][commit_order.at(serial) + 1] = store;
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    const Event& access = *accesses_[i];
    const Position serial = is_store(access) ? access.serial : access.read_from;
    const auto& stores = stores_by_cell[cell_of(access.address)];
    const auto later = stores.upper_bound(stores_.contains(serial) ? commit_order.at(serial) + 1 : 0);
    const auto overlaps = [&](const auto& store) { return overlap(*accesses_[store.second], access); };
    if (const auto next = std::find_if(later, stores.end(), overlaps); next != stores.end()) link(i, next->second);
    if (is_store(access)) continue;
    const auto source = std::find_if(std::make_reverse_iterator(later), stores.rend(), overlaps);
    if (source != stores.rend()) link(source->second, i);
  }
}

std::optional<std::size_t> AccessOrder::store_named(Position serial) const {
  const auto found = stores_.find(serial);
  return found == stores_.end() ? std::nullopt : std::optional(found->second);
}

// It stays close to the schedule, which also keeps the order of most of its system calls.
std::optional<std::vector<ThreadId>> AccessOrder::sequence() const {
  std::vector<std::size_t> awaited(accesses_.size());
  std::set<std::size_t> ready;
  for (std::size_t i = 0; i < accesses_.size(); ++i) {
    awaited[i] = before_[i].size();
    if (awaited[i] == 0) ready.insert(i);
  }
  std::vector<ThreadId> threads;
  while (!ready.empty()) {
    const std::size_t next = ready.extract(ready.begin()).value();
    threads.push_back(accesses_[next]->thread);
    for (const std::size_t other : after_[next]) {
      if (--awaited[other] == 0) ready.insert(other);
    }
  }
  return threads.size() == accesses_.size() ? std::optional(threads) : std::nullopt;
}

bool AccessOrder::crosses(std::size_t access, const std::vector<std::size_t>& others,
                          const std::vector<bool>& among) const {
  return std::ranges::any_of(
      others, [&](std::size_t other) { return among[other] && accesses_[other]->thread != accesses_[access]->thread; });
}

std::vector<bool> AccessOrder::cycles_through(std::size_t access) const {
  std::vector<bool> both = reached_from(access, after_);
  const std::vector<bool> reaching = reached_from(access, before_);
  for (std::size_t i = 0; i < both.size(); ++i) both[i] = both[i] && reaching[i];
  return both;
}

}  // namespace fastlock::explorer
