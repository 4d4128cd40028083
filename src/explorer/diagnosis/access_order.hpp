// The order that a schedule's accesses would have to keep in order to see the same values with no reordering.
//
// An access follows the earlier ones of its thread, and a store the earlier ones to its bytes. A load follows the store
// that it read, and precedes the next. If that has no cycle, then the reorderings were not needed. If it has one, then
// only a barrier between two accesses on the cycle can forbid the outcome (Shasha and Snir, 1988).
#pragma once

#include <optional>

#include "explorer/core/event_log.hpp"

namespace fastlock::explorer {

class AccessOrder {
 public:
  // The log must not change while this is used.
  explicit AccessOrder(const EventLog& log);

  // In the order in which their instructions ran.
  const std::vector<const Event*>& accesses() const { return accesses_; }
  std::optional<std::size_t> store_named(Position serial) const;

  // The thread of each access, in an order that needs no reordering; or nothing if there is none.
  std::optional<std::vector<ThreadId>> sequence() const;
  // For each access, whether it lies on a cycle with this one.
  std::vector<bool> cycles_through(std::size_t access) const;
  bool is_reached_from_another_thread(std::size_t access, const std::vector<bool>& among) const {
    return crosses(access, before_[access], among);
  }
  bool leads_to_another_thread(std::size_t access, const std::vector<bool>& among) const {
    return crosses(access, after_[access], among);
  }

 private:
  bool crosses(std::size_t access, const std::vector<std::size_t>& others, const std::vector<bool>& among) const;
  void link(std::size_t from, std::size_t to);
  void link_by_memory(const std::map<Position, std::size_t>& commit_order);

  std::vector<const Event*> accesses_;
  std::map<Position, std::size_t> stores_;
  std::vector<std::vector<std::size_t>> after_;
  std::vector<std::vector<std::size_t>> before_;
};

}  // namespace fastlock::explorer
